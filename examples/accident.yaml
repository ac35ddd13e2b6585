# The case that a rule of car-rental.yaml starts.
key: accident
name: Deal with an accident
fields:
  - {key: plate, type: text, label: Number plate}
  - {key: customer, type: text, label: Customer}
  - {key: place, type: text, label: Where it happened}
  - {key: repair_date, type: date, label: Repair date, required: true}
listed: [plate, customer, place]
activities:
  - {key: assist, name: Help the customer, group: agents, reads: [customer, place], writes: []}
  - {key: book_repair, name: Book the repair, group: agents, reads: [plate], writes: [repair_date]}
flows:
  - {from: start, to: assist}
  - {from: start, to: book_repair}
  - {from: assist, to: end}
  - {from: book_repair, to: end}
