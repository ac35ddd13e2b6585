key: loan
name: Grant a loan
fields:
  - {key: rate, type: integer, label: Rate}
  - {key: fee, type: integer, label: Fee}
  - {key: cost, type: integer, label: Cost, formula: "rate + fee"}
  - {key: offer, type: text, label: Offer}
activities:
  - {key: quote, name: Quote a rate, reads: [], writes: [rate]}
  - {key: charge, name: Set the fee, reads: [], writes: [fee]}
  - {key: write, name: Write the offer, reads: [rate, fee], writes: [offer], effect: compensable}
  - {key: send, name: Send the offer, reads: [offer], writes: []}
rules:
  - key: offered
    trigger: {committed: write}
    do: [{notify: viewer, message: '"We offer " + offer'}]
