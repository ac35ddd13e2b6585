// Package archive is the file format of an export: gzipped lines of JSON.
//
//	{"backstitch_export":1,"schema":10}
//	{"table":"resources","columns":["key","capacity","available"]}
//	["scanner",2,true]
//	{"sha256":"…"}
//
// The first line is the header. Each table is a line that names it and then a line
// for each row. The last line has the checksum of all the lines before it.
//
// A cell is nil, an int64, a bool, a string or a []byte. Bytes, and text that
// is not UTF-8, are written as {"base64":"…"}.
package archive

import "errors"

// format changes only if an older reader could not make sense of the lines.
const format = 1

// ErrDamaged is wrapped by each error that is about a file's contents being cut or changed.
var ErrDamaged = errors.New("the export is cut short or damaged")

type header struct {
	Format int `json:"backstitch_export"`
	Schema int `json:"schema"`
}

// Table says what the rows after it are.
type Table struct {
	Name    string   `json:"table"`
	Columns []string `json:"columns"`
}

type trailer struct {
	SHA256 string `json:"sha256"`
}

type binary struct {
	Base64 []byte `json:"base64"`
}
