// Package examples holds process definitions to learn from and to try.
package examples

import _ "embed"

// Travel is the booking of a trip, in YAML: the process that Gan and Bae use
// to explain document recovery.
//
//go:embed travel.yaml
var Travel []byte

// PurchaseToPay is the payment of an invoice with lines and a scan, in YAML.
//
//go:embed purchase-to-pay.yaml
var PurchaseToPay []byte
