# A supplier's invoice, from its scan to its payment. Each line is matched by itself,
# so a wrong cell takes back the match of its own line, and leaves the others alone.
key: purchase_to_pay
name: Pay an invoice
description: An invoice is captured, matched line by line, approved if it is over 5,000, posted and paid.

fields:
  - {key: supplier, type: text, label: Supplier, section: Invoice, required: true}
  - {key: number, type: text, label: Invoice number, section: Invoice, required: true}
  - {key: account, type: text, label: Bank account, section: Invoice, required: true}
  - {key: scan, type: file, label: Scan, section: Invoice, required: true}
  - key: lines
    type: table
    label: Lines
    section: Invoice
    required: true
    row_key: line
    columns:
      - {key: line, type: integer, label: Line}
      - {key: article, type: text, label: Article, required: true}
      - {key: cost_centre, type: choice, label: Cost centre, options: [Office, Warehouse, Workshop], required: true}
      - {key: qty, type: integer, label: Quantity, required: true}
      - {key: price, type: decimal, label: Unit price, required: true}
      - {key: amount, type: decimal, label: Amount, formula: qty * price}
      - {key: po, type: text, label: Purchase order, required: true, help: The order whose open amount this line uses up.}
  - {key: total, type: decimal, label: Total, section: Invoice, formula: 'sum(lines.map(l, l.amount))'}
  - {key: approved, type: boolean, label: Approved, section: Payment, required: true}
  - {key: journal, type: text, label: Journal entry, section: Payment, required: true}
  - {key: transfer, type: text, label: Transfer reference, section: Payment, required: true}

listed: [supplier, number, total]

activities:
  - key: capture
    name: Capture the invoice
    group: payables
    reads: []
    writes: [supplier, number, account, scan, lines.line, lines.article, lines.cost_centre, lines.qty, lines.price]
  - key: match
    name: Match line
    group: purchasing
    for_each: lines
    reads: [supplier, lines.article, lines.cost_centre, lines.amount]
    writes: [lines.po]
    effect: compensable # the amount is given back to the purchase order
  - key: approve
    name: Approve the invoice
    group: controlling
    reads: [supplier, total, scan]
    writes: [approved]
    not_by: [capture]
  - key: post
    name: Post to the ledger
    group: payables
    reads: [supplier, number, lines.cost_centre, lines.amount, lines.po]
    writes: [journal]
    effect: compensable
  - key: pay
    name: Pay the supplier
    group: treasury
    reads: [supplier, number, account, total]
    writes: [transfer]
    effect: irreversible

gateways:
  - {key: large, name: "Over 5,000?", type: exclusive}
  - {key: verdict, name: "Approved?", type: exclusive}

flows:
  - {from: start, to: capture}
  - {from: capture, to: match}
  - {from: match, to: large}
  - {from: large, to: post, name: "No", when: total <= 5000}
  - {from: large, to: approve, name: "Yes"}
  - {from: approve, to: verdict}
  - {from: verdict, to: post, name: "Yes", when: approved}
  - {from: verdict, to: end, name: "No"}
  - {from: post, to: pay}
  - {from: pay, to: end}
