# Renting out a car, and the exceptions that a rental desk expects. After the case study in
# Casati and others, "Specification and Implementation of Exceptions in Workflow Management Systems".
key: car_rental
name: Rent a car
description: The flow is the ordinary rental. Whatever can happen at any moment is a rule.

fields:
  - {key: customer, type: text, label: Customer, section: Booking, required: true}
  - {key: size, type: choice, label: Size, section: Booking, options: [car.small, car.large, van]}
  - {key: pickup_time, type: datetime, label: Pick-up, section: Booking, required: true}
  - {key: return_time, type: datetime, label: Return, section: Booking, required: true}
  - {key: plate, type: text, label: Number plate, section: Car, required: true}
  - {key: desk, type: text, label: Desk that is away, section: Car, help: Set when a desk's tasks must go to the relief desk.}
  - {key: picked_up, type: boolean, label: Picked up, section: Rental}
  - {key: extension_agreed, type: boolean, label: Extension agreed, section: Rental}
  - {key: charge, type: decimal, label: Charge, section: Rental}

listed: [customer, plate, return_time]

activities:
  - {key: take_booking, name: Take the booking, group: agents, reads: [], writes: [customer, size, pickup_time, return_time]}
  - {key: choose_car, name: Choose a car, group: agents, reads: [size, pickup_time], writes: [plate], effect: compensable}
  - {key: prepare_documents, name: Prepare the documents, group: agents, reads: [customer, plate], writes: []}
  - {key: hand_over, name: Hand over the car, group: agents, reads: [customer, plate], writes: [picked_up]}
  - {key: take_back, name: Take the car back, group: agents, reads: [plate, return_time], writes: [charge, extension_agreed]}

flows:
  - {from: start, to: take_booking}
  - {from: take_booking, to: choose_car}
  - {from: choose_car, to: prepare_documents}
  - {from: prepare_documents, to: hand_over}
  - {from: hand_over, to: take_back}
  - {from: take_back, to: end}

similarity: {size: 2}

rules:
  - key: running_late
    description: The customer says that the car will be back later.
    trigger: {signal: running_late}
    when: signal.plate == plate && picked_up
    do: [{set: {return_time: timestamp(signal.until)}}]

  - key: late_return
    description: A late return clashes with the next booking of the car.
    trigger: {modified: return_time}
    when: return_time > old.return_time
    unless: extension_agreed == true
    for:
      definition: car_rental
      where: other.plate == plate && other.pickup_time > pickup_time && other.pickup_time < return_time
    do: [{notify: agents, message: '"Car " + plate + " will be back too late for " + other.customer'}]

  - key: cancellation
    description: The customer cancelled the booking.
    trigger: {signal: cancellation}
    when: signal.customer == customer
    unless: picked_up
    do: [{recover: cancel, apply: true}]

  - key: accident
    description: The car has had an accident.
    trigger: {signal: accident}
    when: signal.plate == plate && picked_up
    do:
      - {start_case: accident, fields: {plate: plate, customer: customer, place: signal.place}}
      - {notify: operator, message: '"Car " + plate + " has had an accident"'}
    priority: 5

  - key: no_show
    description: The customer did not come within two hours of the pick-up time.
    trigger: {at: 'pickup_time + duration("2h")'}
    unless: picked_up
    do: [{report: [pickup_time], code: customer.no_show}, {recover: cancel}]

  - key: slow_documents
    description: The documents have taken more than half an hour.
    trigger: {after: 30m, since: {started: prepare_documents}}
    do: [{notify: operator}]

  - key: desk_away
    description: A desk is closed, and the relief desk takes its work.
    trigger: {signal: desk_away}
    when: plate != null && picked_up == null
    do: [{set: {desk: signal.desk}}, {reassign: prepare_documents, to: '"relief-desk"'}]

  # Reassigning starts the task anew, which triggers this rule again: `backstitch check` warns of it.
  # If the relief desk is the one that is away, the chain is stopped with an incident.
  - key: relief_away
    description: Work is passed on for as long as the relief desk is away.
    trigger: {started: prepare_documents}
    when: desk == "relief-desk"
    do: [{reassign: prepare_documents, to: desk}]

  - key: morning_list
    description: A car is out this morning.
    trigger: {every: 30 8 * * *, time_zone: Europe/Rome}
    when: picked_up
    do: [{notify: agents, message: '"Car " + plate + " is out"'}]
