# A line of activities. Going back to choose_city keeps the flight, and going back to choose_date undoes both bookings.
key: trip
fields:
  - {key: date, type: date}
  - {key: city, type: text}
  - {key: flight_fee, type: decimal}
  - {key: hotel_fee, type: decimal}
  - {key: tickets, type: integer}
  - {key: total, type: decimal, formula: 'sum(flight_fee, hotel_fee)'}
activities:
  - {key: choose_date, reads: [], writes: [date]}
  - {key: choose_city, reads: [], writes: [city]}
  - {key: book_flight, reads: [date], writes: [flight_fee], effect: compensable}
  - {key: book_hotel, reads: [date, city], writes: [hotel_fee], effect: compensable}
  - {key: book_tickets, reads: [date, city], writes: [tickets], needs: [desk]}
flows:
  - {from: start, to: choose_date}
  - {from: choose_date, to: choose_city}
  - {from: choose_city, to: book_flight}
  - {from: book_flight, to: book_hotel}
  - {from: book_hotel, to: book_tickets}
  - {from: book_tickets, to: end}
