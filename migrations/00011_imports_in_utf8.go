package migrations

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

func init() { inGo[11] = importsInUTF8 }

// importsInUTF8 stores each imported BPMN file as the text that it was read as. Up to schema 10 a file's encoding was
// guessed, and its bad bytes were mended. Such a file would now be refused when an overlay is applied to it.
func importsInUTF8(ctx context.Context, tx *sql.Tx) error {
	keys, err := keysOfImports(ctx, tx)
	if err != nil {
		return err
	}
	for _, key := range keys {
		if err := importInUTF8(ctx, tx, key); err != nil {
			return fmt.Errorf("re-encode the BPMN file of %q: %w", key, err)
		}
	}
	return nil
}

func keysOfImports(ctx context.Context, tx *sql.Tx) ([]string, error) {
	rows, err := tx.QueryContext(ctx, "SELECT key FROM imports")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var keys []string
	for rows.Next() {
		var key string
		if err := rows.Scan(&key); err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	return keys, rows.Err()
}

func importInUTF8(ctx context.Context, tx *sql.Tx, key string) error {
	var file []byte
	if err := tx.QueryRowContext(ctx, "SELECT file FROM imports WHERE key = $1", key).Scan(&file); err != nil {
		return err
	}
	text, err := readAsSchema10(file)
	if err != nil {
		return err
	}
	marked := append([]byte("\uFEFF"), text...) // so that nothing in the text can declare another encoding
	_, err = tx.ExecContext(ctx, "UPDATE imports SET file = $1 WHERE key = $2", marked, key)
	return err
}

var (
	xmlDeclaration    = regexp.MustCompile(`^\s*<\?xml\s[^<>]*\?>`)
	encodingAttribute = regexp.MustCompile(`encoding\s*=\s*["']([^"']*)`)
)

// readAsSchema10 is how BPMN was read up to schema 10. It blanks the XML declaration, and keeps the lines' numbers.
func readAsSchema10(file []byte) (text []byte, err error) {
	if wide := guessUTF16(file); wide != nil {
		file, err = wide.NewDecoder().Bytes(file)
		if err != nil {
			return nil, err
		}
	}
	file = bytes.TrimLeft(file, "\uFEFF")
	file = bytes.ReplaceAll(file, []byte("\r\n"), []byte("\n"))
	file = bytes.ReplaceAll(file, []byte("\r"), []byte("\n"))

	declaration := xmlDeclaration.Find(file)
	declared := "utf-8"
	if match := encodingAttribute.FindSubmatch(declaration); match != nil {
		declared = strings.ToLower(string(match[1]))
	}
	text = bytes.Repeat([]byte("\n"), bytes.Count(declaration, []byte("\n")))
	text = append(text, guessText(file[len(declaration):], declared)...)

	// A NUL was passed over at the end and in a comment. A file with one anywhere else was never stored.
	text = bytes.TrimRight(text, "\x00\x1a\n")
	return bytes.ReplaceAll(text, []byte("\x00"), []byte(" ")), nil
}

func guessUTF16(file []byte) encoding.Encoding {
	switch {
	case len(file) < 2:
		return nil
	case file[0] == 0xFF && file[1] == 0xFE, file[0] != 0 && file[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case file[0] == 0xFE && file[1] == 0xFF, file[0] == 0 && file[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	default:
		return nil
	}
}

// guessText tries UTF-8, then the declared encoding, and at last reads each byte that is not UTF-8 as Windows-1252.
func guessText(data []byte, declared string) (text []byte) {
	if utf8.Valid(data) {
		return data
	}
	if known, err := htmlindex.Get(declared); err == nil && !strings.HasPrefix(declared, "utf") {
		if decoded, err := known.NewDecoder().Bytes(data); err == nil {
			return decoded
		}
	}
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(data[0])
		}
		text = utf8.AppendRune(text, r)
		data = data[size:]
	}
	return text
}
