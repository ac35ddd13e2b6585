key: receipts
name: Refund a receipt
listed: [scan]
fields:
  - {key: order_form, label: Order form, type: file}
  - {key: scan, label: Scan, type: file, required: true, help: The receipt as it came.}
  - {key: note, label: Note, type: text}
  - {key: contract, label: Contract, type: file}
activities:
  - {key: capture, name: Capture, group: clerks, reads: [order_form], writes: [scan, note]}
  - {key: check, name: Check, group: clerks, reads: [scan], writes: []}
  - {key: file, name: File away, group: office, reads: [], writes: [contract]}
flows:
  - {from: start, to: capture}
  - {from: capture, to: check}
  - {from: check, to: file}
  - {from: file, to: end}
