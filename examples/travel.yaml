# The booking of a trip, after the example in Gan and Bae's
# "Document recovery in a business process using activity dependency".
key: travel
name: Book a trip
description: A traveller picks a date, a destination and an amusement. Agents book the trip and finance audits it.

fields:
  - key: principal
    type: text
    label: Traveller
    section: Trip
    help: Who the trip is for. Given when the case starts.
  - key: date
    type: date
    label: Travel date
    section: Trip
    required: true
  - key: destination
    type: choice
    label: Destination
    section: Trip
    options: [California, Hongkong]
    required: true
  - key: amusement
    type: choice
    label: Amusement
    section: Trip
    help: The hotel is booked close to it.
    options: [Disneyland, Sailing, Ocean Park, Hiking]
    required: true

  - key: hotel
    type: text
    label: Hotel
    section: Bookings
    help: The hotel's name, such as Park Gate.
    required: true
  - key: flight
    type: text
    label: Flight
    section: Bookings
    help: The flight number, such as CX 411.
    required: true

  - {key: ticket_fees, type: decimal, label: Ticket fees, section: Costs, required: true}
  - {key: hotel_fees, type: decimal, label: Hotel fees, section: Costs, required: true, help: For the whole stay.}
  - {key: flight_fees, type: decimal, label: Flight fees, section: Costs, required: true, help: There and back.}
  - key: total_fees
    type: decimal
    label: Total fees
    section: Costs
    formula: sum(ticket_fees, hotel_fees, flight_fees)

  - key: suggestions
    type: text
    label: Suggestions
    section: Audit
    help: Anything to do differently next time.

listed: [principal, destination, total_fees]

activities:
  - key: choose_date
    name: Choose date
    description: Pick the day of departure.
    group: travellers
    reads: []
    writes: [date]
  - key: choose_destination
    name: Choose destination
    description: Pick where to go.
    group: travellers
    reads: []
    writes: [destination]
  - key: plan_california
    name: Plan California
    description: Draft an itinerary for California.
    group: agents
    reads: []
    writes: []
  - key: plan_hongkong
    name: Plan Hongkong
    description: Draft an itinerary for Hongkong.
    group: agents
    reads: []
    writes: []
  - key: choose_amusement
    name: Choose amusement
    description: Pick what to do at the destination.
    group: travellers
    reads: [destination]
    writes: [amusement]
  - key: confirm
    name: Confirm trip
    description: Check the choices before anything is booked.
    group: travellers
    reads: [date, destination, amusement]
    writes: []

  # A booking acts on the outside world, so undoing one asks for its cancellation.
  - key: book_flight
    name: Book flight
    description: Reserve a return flight to the destination.
    group: agents
    reads: [date, destination]
    writes: [flight, flight_fees, total_fees]
    effect: compensable
  - key: book_hotel
    name: Book hotel
    description: Reserve a room near the amusement.
    group: agents
    reads: [date, destination, amusement]
    writes: [hotel, hotel_fees, total_fees]
    effect: compensable
  - key: book_tickets
    name: Book tickets
    description: Buy tickets for the amusement on the travel date.
    group: agents
    reads: [date, amusement]
    writes: [ticket_fees, total_fees]
    effect: compensable

  - key: audit
    name: Audit trip
    description: Review the bookings and what they cost.
    group: finance
    reads: [principal, date, destination, amusement, hotel, flight, ticket_fees, hotel_fees, flight_fees, total_fees]
    writes: [suggestions]

gateways:
  - {key: where, name: "Where to?", type: exclusive}
  - {key: planned, name: Planned, type: exclusive}
  - {key: book, name: Book everything, type: parallel}
  - {key: booked, name: All booked, type: parallel}

flows:
  - {from: start, to: choose_date}
  - {from: choose_date, to: choose_destination}
  - {from: choose_destination, to: where}
  - {from: where, to: plan_california, name: California, when: 'destination == "California"'}
  - {from: plan_california, to: planned}
  - {from: where, to: plan_hongkong, name: Hongkong}
  - {from: plan_hongkong, to: planned}
  - {from: planned, to: choose_amusement}
  - {from: choose_amusement, to: confirm}
  - {from: confirm, to: book}
  - {from: book, to: book_flight}
  - {from: book_flight, to: booked}
  - {from: book, to: book_hotel}
  - {from: book_hotel, to: booked}
  - {from: book, to: book_tickets}
  - {from: book_tickets, to: booked}
  - {from: booked, to: audit}
  - {from: audit, to: end}
