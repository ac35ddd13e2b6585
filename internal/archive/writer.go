package archive

import (
	"bufio"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"io"
	"unicode/utf8"
)

// Writer writes an export. The file is whole only after [Writer.Finish].
type Writer struct {
	file  *bufio.Writer
	zip   *gzip.Writer
	sum   hash.Hash
	lines *json.Encoder
}

// NewWriter begins the export of a store that has that version of the schema.
func NewWriter(file io.Writer, schema int) (*Writer, error) {
	w := &Writer{file: bufio.NewWriter(file), sum: sha256.New()}
	w.zip = gzip.NewWriter(w.file)
	w.lines = json.NewEncoder(io.MultiWriter(w.zip, w.sum))
	w.lines.SetEscapeHTML(false)
	return w, w.lines.Encode(header{format, schema})
}

// Table begins a table.
func (w *Writer) Table(t Table) error { return w.lines.Encode(t) }

// Row adds a row to the latest table.
func (w *Writer) Row(cells []any) error {
	line := make([]any, len(cells))
	for i, cell := range cells {
		switch v := cell.(type) {
		case nil, int64, bool:
			line[i] = v
		case []byte:
			line[i] = binary{append([]byte{}, v...)}
		case string:
			if line[i] = v; !utf8.ValidString(v) {
				line[i] = binary{[]byte(v)}
			}
		default:
			return fmt.Errorf("an export cannot hold a %T", cell)
		}
	}
	return w.lines.Encode(line)
}

// Finish writes the checksum and all that is buffered.
func (w *Writer) Finish() error {
	if err := w.lines.Encode(trailer{hex.EncodeToString(w.sum.Sum(nil))}); err != nil {
		return err
	}
	if err := w.zip.Close(); err != nil {
		return err
	}
	return w.file.Flush()
}
