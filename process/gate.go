package process

// Gate says what taking a flow means in a definition with no flows: that an activity
// runs, or that it is passed over. The activity is empty if the flow leaves no gate.
func (p *Process) Gate(flow int) (activity string, runs bool) {
	if flow < 0 || flow >= len(p.edges) {
		return "", false
	}
	taken := p.edges[flow]
	if in := taken.from.out[0]; in.needs != nil {
		return in.to.key, taken == in
	}
	return "", false
}
