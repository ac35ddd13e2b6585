key: order
name: Fulfil an order
description: An order is priced and its stock reserved. The card is charged, and the parcel is sent.

fields:
  - {key: item, type: choice, label: Item, section: Order, options: [Desk lamp, Office chair, Bookshelf]}
  - {key: quantity, type: integer, label: Quantity, section: Order}
  - {key: postcode, type: text, label: Postcode, section: Order}
  - {key: price, type: decimal, label: Unit price, section: Payment, required: true}
  - {key: total, type: decimal, label: Total, section: Payment, formula: price * quantity}
  - {key: payment, type: text, label: Payment reference, section: Payment, required: true}
  - {key: warehouse, type: text, label: Warehouse, section: Delivery, required: true}
  - {key: tracking, type: text, label: Tracking number, section: Delivery, required: true}

listed: [item, quantity, total]

activities:
  - {key: reserve, name: Reserve stock, group: warehouse, reads: [item, quantity], writes: [warehouse], effect: compensable}
  - {key: quote, name: Look up price, group: sales, reads: [item], writes: [price]}
  - {key: charge, name: Charge card, group: finance, reads: [total], writes: [payment], effect: compensable}
  - {key: ship, name: Send parcel, group: warehouse, reads: [warehouse, postcode], writes: [tracking], effect: irreversible}

flows:
  - {from: start, to: reserve}
  - {from: reserve, to: quote}
  - {from: quote, to: charge}
  - {from: charge, to: ship}
  - {from: ship, to: end}
