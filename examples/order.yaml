# An order, after Kumar and Wang, "A Framework for Resource-based Workflow Management".
# It has no flows: each activity says what it needs and what it makes, and the order follows.
# Set up its resource first: PUT /api/v1/resources/packing_bench with {"capacity": 2}.
key: order
name: Handle an order
description: An order is checked, picked, shipped and invoiced, or cancelled if the credit check fails.

fields:
  - {key: items, type: text, label: Items, section: Order, required: true}
  - {key: payment, type: text, label: Payment details, section: Order, required: true}
  - {key: address, type: text, label: Shipping address, section: Order, required: true}
  - {key: credit, type: choice, label: Credit check, section: Finance, options: [pass, fail], required: true}
  - {key: carrier, type: text, label: Carrier, section: Delivery, required: true}
  - {key: packages, type: integer, label: Packages, section: Delivery, required: true}
  - {key: tracking, type: text, label: Tracking number, section: Delivery, required: true}
  - {key: invoice, type: text, label: Invoice number, section: Finance, required: true}
  - {key: closing_note, type: text, label: Closing note, section: Finance}
  - {key: cancellation, type: text, label: Why it was cancelled, section: Finance, required: true}

listed: [items, credit, tracking]

activities:
  - {key: receive_order, name: Receive the order, group: sales, reads: [], writes: [items, payment, address]}
  - key: check_credit
    name: Check credit
    group: finance
    reads: [payment]
    writes: [credit]
    provisional: {credit: pass}
    not_by: [receive_order]
  - {key: choose_carrier, name: Choose a carrier, group: warehouse, reads: [address], writes: [carrier]}
  - key: pick_up
    name: Pick up from the warehouse
    group: warehouse
    reads: [items]
    writes: [packages]
    when: credit == "pass"
    ensure: packages > 0
    needs: [packing_bench]
    effect: compensable
  - key: write_invoice
    name: Write the invoice
    group: finance
    reads: [packages, payment]
    writes: [invoice]
  - key: ship
    name: Ship
    group: warehouse
    reads: [packages, carrier]
    writes: [tracking]
    after: [write_invoice] # a policy: shipping uses nothing from the invoice
    effect: irreversible
  - {key: close_order, name: Close the order, group: finance, reads: [invoice, tracking], writes: [closing_note]}
  - key: cancel_order
    name: Cancel the order
    group: finance
    reads: [payment]
    writes: [cancellation]
    when: credit == "fail"
