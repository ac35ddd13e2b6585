key: helpdesk
name: Answer a ticket
fields:
  - {key: topic, type: text, label: Topic}
activities:
  - {key: answer, name: Answer the ticket, group: support, reads: [topic], writes: []}
rules:
  - key: announce
    description: The field staff hear of each ticket.
    trigger: {case: started}
    do: [{notify: field, message: '"New ticket: " + topic'}]
  - key: escalate
    trigger: {case: started}
    when: topic == "Fire"
    do: [{reassign: answer, to: '"worker"'}, {notify: operator, message: '"Escalated"'}]
