// Package seeded runs a package's property tests from a fixed seed. -rapid.seed=0 draws a new one.
package seeded

import (
	"flag"
	"strconv"
	"testing"

	_ "pgregory.net/rapid" // whose flags these are
)

// Run is the body of a TestMain. Each property is checked so many times.
func Run(m *testing.M, checks int) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(checks), "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}
