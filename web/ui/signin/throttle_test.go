package signin

import (
	"fmt"
	"testing"
	"time"
)

func TestOneAddressCannotTryEveryName(t *testing.T) {
	throttle, now := newThrottle(), time.Now()
	for i := range 50 {
		if wait := throttle.charge(allowances(fmt.Sprint("user", i), fmt.Sprint("2001:db8::", i)), now); wait != 0 {
			t.Fatalf("guess %d must wait %v", i, wait)
		}
	}
	next := allowances("another", "2001:db8::ffff")
	wait := throttle.charge(next, now)
	if wait == 0 {
		t.Fatal("the address has no limit")
	}
	if throttle.charge(allowances("another", "192.0.2.1"), now) != 0 {
		t.Error("another address must wait too")
	}
	if throttle.charge(next, now.Add(wait)) != 0 {
		t.Error("waiting did not help")
	}
}
