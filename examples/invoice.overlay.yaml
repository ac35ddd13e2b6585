activities:
  sign: {reads: [amount], writes: [signed]}
  query: {reads: [amount], writes: []}
  pay: {reads: [amount, centre], writes: [], effect: irreversible}
fields:
  signed: {type: boolean, label: Signed}
listed: [amount, centre]
