package casefile

import "github.com/backstitch-bpm/backstitch/versioning"

// Set writes fields from outside any activity.
func (c *Case) Set(by string, reads []string, values versioning.Values) error {
	return c.set(&fieldsChanged{By: by, Reads: reads}, values)
}
