package webhooks

import (
	"net"
	"strings"
	"testing"
	"time"
)

// These tests call pure functions. None of the addresses is ever dialled.
func TestAddresses(t *testing.T) {
	for want, hosts := range map[bool]string{
		true: "127.0.0.1 ::1 10.0.0.1 192.168.1.1 fd00::1 192.0.2.1 2001:db8::1 ::ffff:10.0.0.1 169.253.255.255 169.255.0.0 64:ff9b::c000:201",
		false: "169.254.0.0 169.254.169.254 169.254.255.255 fe80::1 febf::1 fe80::1%eth0 ::ffff:169.254.169.254 ::ffff:a9fe:1%eth0 " +
			"64:ff9b::a9fe:a9fe 0.0.0.0 :: ::%eth0 ::ffff:0.0.0.0 224.0.0.1 239.1.1.1 ff02::1 ff0e::1%eth0 ::ffff:224.0.0.1",
	} {
		for host := range strings.FieldsSeq(hosts) {
			address := net.JoinHostPort(host, "80")
			if err := checkConnection("tcp", address, nil); (err == nil) != want {
				t.Errorf("connecting to %s: %v", address, err)
			}
			if err := checkURL("http://" + strings.Replace(address, "%", "%25", 1)); (err == nil) != want {
				t.Errorf("registering %s: %v", address, err)
			}
		}
	}
	if checkConnection("tcp", "unresolved:80", nil) == nil {
		t.Error("what is not an address was let through")
	}
}

func TestURLs(t *testing.T) {
	for want, urls := range map[bool][]string{
		true: {"https://engine.example/hooks?a=1", "HTTP://user:password@localhost:8080"},
		false: {"", "engine.example", "/hooks", "ftp://engine.example", "file:///tmp", "http://", "http://:80", "http:engine",
			"http://a b", "http://a:0", "http://a:65536", "http://a/#\x00", "http://a/" + strings.Repeat("x", maxURLLength)},
	} {
		for _, url := range urls {
			if err := checkURL(url); (err == nil) != want {
				t.Errorf("%.40q: %v", url, err)
			}
		}
	}
}

func TestBackoff(t *testing.T) {
	for failures, want := range map[int]time.Duration{1: time.Second, 2: 2 * time.Second, 12: 2048 * time.Second, 13: time.Hour, 500: time.Hour} {
		if got := backoff(time.Second, failures); got > want || got < want*9/10 {
			t.Errorf("after %d failures: %s", failures, got)
		}
	}
}
