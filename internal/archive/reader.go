package archive

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
)

// maxLine is far above any row that the API's limits allow.
const maxLine = 1 << 30

// Reader reads an export. Nothing in it is to be trusted until [Reader.Table] has returned [io.EOF].
type Reader struct {
	// Schema is the version that the exported store had.
	Schema int

	lines   *bufio.Scanner
	line    []byte // the next to be dealt with
	sum     hash.Hash
	columns int
}

// NewReader reads the header.
func NewReader(file io.Reader) (*Reader, error) {
	notOurs := errors.New("this is not a Backstitch export")
	zip, err := gzip.NewReader(file)
	if errors.Is(err, gzip.ErrHeader) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, notOurs
	} else if err != nil {
		return nil, err
	}
	r := &Reader{lines: bufio.NewScanner(zip), sum: sha256.New()}
	r.lines.Buffer(nil, maxLine)
	if err := r.advance(); err != nil {
		return nil, err
	}
	var h header
	switch err := json.Unmarshal(r.line, &h); {
	case err != nil || h.Format < 1 || h.Schema < 1:
		return nil, notOurs
	case h.Format > format:
		return nil, fmt.Errorf("the export has format %d, and this program knows only up to %d: use a newer Backstitch", h.Format, format)
	}
	r.Schema = h.Schema
	return r, r.advance()
}

func (r *Reader) advance() error {
	if r.line != nil {
		r.sum.Write(r.line)
		r.sum.Write([]byte{'\n'})
	}
	if scanned := r.lines.Scan(); r.lines.Err() != nil && !scanned {
		return fmt.Errorf("%w: %w", ErrDamaged, r.lines.Err())
	} else if !scanned {
		return fmt.Errorf("%w: it ends before its checksum", ErrDamaged)
	}
	r.line = r.lines.Bytes()
	return nil
}

// Table begins the next table, once the rows of the one before have been read.
// It returns [io.EOF] at the end of an export that is whole.
func (r *Reader) Table() (Table, error) {
	var next struct {
		Table
		trailer
	}
	switch err := json.Unmarshal(r.line, &next); {
	case err == nil && next.Name != "" && len(next.Columns) > 0:
		r.columns = len(next.Columns)
		return next.Table, r.advance()
	case err != nil || next.SHA256 != hex.EncodeToString(r.sum.Sum(nil)):
		return Table{}, fmt.Errorf("%w: its checksum does not match", ErrDamaged)
	case r.lines.Scan():
		return Table{}, fmt.Errorf("%w: it goes on after its checksum", ErrDamaged)
	case r.lines.Err() != nil:
		return Table{}, fmt.Errorf("%w: %w", ErrDamaged, r.lines.Err())
	default:
		return Table{}, io.EOF
	}
}

// Row returns the table's next row, or nil if it has no more.
func (r *Reader) Row() (cells []any, err error) {
	if !bytes.HasPrefix(r.line, []byte("[")) {
		return nil, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(r.line))
	decoder.UseNumber()
	err = decoder.Decode(&cells)
	for i := 0; i < len(cells) && err == nil; i++ {
		switch v := cells[i].(type) {
		case json.Number:
			cells[i], err = v.Int64()
		case map[string]any:
			text, _ := v["base64"].(string)
			cells[i], err = base64.StdEncoding.DecodeString(text)
		}
	}
	if err != nil || len(cells) != r.columns { // the error is left out, since it may quote a value
		return nil, fmt.Errorf("%w: a row cannot be read", ErrDamaged)
	}
	return cells, r.advance()
}

// Check reads the rest, and returns an error unless the export is whole.
func (r *Reader) Check() error {
	for {
		row, err := r.Row()
		if row == nil && err == nil {
			_, err = r.Table()
		}
		if err == io.EOF { //nolint:errorlint // one that is wrapped is damage
			return nil
		} else if err != nil {
			return err
		}
	}
}
