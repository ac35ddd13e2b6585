key: foreign_invoice
name: Book a foreign invoice
description: An invoice is converted to euros and posted. Most wait for the monthly payment run, and an urgent one is paid at once.

fields:
  - {key: supplier, type: text, label: Supplier, section: Invoice}
  - {key: currency, type: choice, label: Currency, section: Invoice, options: [USD, GBP, CHF]}
  - {key: amount, type: decimal, label: Amount, section: Invoice}
  - {key: urgent, type: boolean, label: Urgent, section: Invoice}
  - {key: fx_rate, type: decimal, label: Exchange rate, section: Books, required: true}
  - {key: euros, type: decimal, label: In euros, section: Books, formula: amount * fx_rate}

listed: [currency, amount, fx_rate]

activities:
  - {key: convert, name: Look up the rate, group: treasury, reads: [currency], writes: [fx_rate]}
  - {key: post, name: Post to the ledger, group: accounting, reads: [supplier, euros], writes: [], effect: compensable}
  - {key: pay, name: Pay at once, group: treasury, reads: [supplier, euros], writes: [], effect: irreversible}

gateways:
  - {key: hurry, name: "Urgent?", type: exclusive}

flows:
  - {from: start, to: convert}
  - {from: convert, to: hurry}
  - {from: hurry, to: pay, when: urgent}
  - {from: hurry, to: post}
  - {from: pay, to: post}
  - {from: post, to: end}
