key: payables
fields:
  - {key: iban, label: Account number, type: text}
  - {key: amount, label: Amount, type: decimal}
  - {key: euros, label: Euros, type: decimal}
  - {key: reference, label: Payment reference, type: text}
activities:
  - {key: enter, name: Enter invoice, reads: [], writes: [iban, amount]}
  - {key: convert, name: Convert, reads: [amount], writes: [euros]}
  - {key: post, name: Post to ledger, reads: [euros], writes: [], effect: compensable}
  - {key: pay, name: Pay, reads: [iban, euros], writes: [reference], effect: irreversible}
flows:
  - {from: start, to: enter}
  - {from: enter, to: convert}
  - {from: convert, to: post}
  - {from: post, to: pay}
  - {from: pay, to: end}
