# An inclusive split and join, and then a choice with no guards.
key: party
fields:
  - {key: guests, type: integer}
  - {key: style, type: text}
  - {key: menu, type: text}
  - {key: band, type: text}
activities:
  - {key: count, reads: [], writes: [guests]}
  - {key: choose_style, reads: [], writes: [style]}
  - {key: order_food, reads: [], writes: [menu], effect: compensable}
  - {key: hire_band, reads: [style], writes: [band], effect: compensable}
  - {key: rent_hall, reads: [], writes: [], effect: compensable}
  - {key: invite, reads: [menu, band], writes: []}
  - {key: thank, reads: [], writes: []}
gateways:
  - {key: needs, type: inclusive}
  - {key: arranged, type: inclusive}
  - {key: afterwards, type: exclusive}
flows:
  - {from: start, to: count}
  - {from: count, to: choose_style}
  - {from: choose_style, to: needs}
  - {from: needs, to: rent_hall, when: guests > 100}
  - {from: needs, to: order_food, when: guests > 5}
  - {from: needs, to: hire_band, when: guests > 20}
  - {from: rent_hall, to: arranged}
  - {from: order_food, to: arranged}
  - {from: hire_band, to: arranged}
  - {from: arranged, to: invite}
  - {from: invite, to: afterwards}
  - {from: afterwards, to: thank}
  - {from: afterwards, to: end}
  - {from: thank, to: end}
