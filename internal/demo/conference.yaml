key: conference
name: Register a delegate
description: One form has all that is known of a delegate. Each later task books something from a part of it.

fields:
  - {key: delegate, type: text, label: Delegate, section: Registration, required: true}
  - {key: arrival, type: date, label: Arrival, section: Registration, required: true}
  - {key: diet, type: choice, label: Diet, section: Registration, options: [Any, Vegetarian, Vegan], required: true}
  - {key: amount, type: decimal, label: Travel advance, section: Registration, required: true}
  - {key: room, type: text, label: Room, section: Bookings, required: true}
  - {key: transfer, type: text, label: Transfer reference, section: Bookings, required: true}
  - {key: table, type: integer, label: Dinner table, section: Bookings, required: true}

listed: [delegate, arrival]

activities:
  - {key: register, name: Fill in registration, group: office, reads: [], writes: [delegate, arrival, diet, amount]}
  - {key: hotel, name: Reserve room, group: office, reads: [delegate, arrival], writes: [room], effect: compensable}
  - {key: advance, name: Pay advance, group: finance, reads: [delegate, amount], writes: [transfer], effect: compensable}
  - {key: dinner, name: Order dinner, group: office, reads: [diet], writes: [table], effect: compensable}
  - {key: invite, name: Send visa letter, group: office, reads: [delegate, arrival], writes: [], effect: irreversible}
  - {key: check, name: Check the costs, group: finance, reads: [amount], writes: []}

flows:
  - {from: start, to: register}
  - {from: register, to: hotel}
  - {from: hotel, to: advance}
  - {from: advance, to: dinner}
  - {from: dinner, to: invite}
  - {from: invite, to: check}
  - {from: check, to: end}
