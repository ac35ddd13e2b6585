key: invoice
name: Pay an invoice
fields:
  - {key: margin, type: decimal, label: Margin}
  - {key: remark, type: text, label: Private remark}
  - {key: supplier, type: text, label: Supplier, section: Invoice}
  - {key: rate, type: decimal, label: Exchange rate, section: Amounts}
  - {key: due, type: date, label: Due date, section: Invoice}
  - {key: note, type: text, label: Note, section: Invoice}
  - {key: net, type: decimal, label: Net amount, section: Amounts, required: true}
  - {key: tax, type: decimal, label: Tax, section: Amounts}
  - {key: gross, type: decimal, label: Gross amount, section: Amounts, formula: "sum(net, tax)"}
  - {key: price, type: decimal, label: Resale price, formula: "sum(gross, margin)"}
  - {key: profit, type: decimal, label: Profit, formula: "net * margin"}
activities:
  - {key: register, name: Register invoice, group: post room, reads: [], writes: [supplier]}
  - {key: enter, name: Enter amounts, group: clerks, reads: [supplier, rate], writes: [due, note, rate, net, tax, price]}
  - {key: review, name: Review invoice, group: managers, reads: [remark, price, profit], writes: [remark]}
flows:
  - {from: start, to: register}
  - {from: register, to: enter}
  - {from: enter, to: review}
  - {from: review, to: end}
