package archive_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/archive"
)

var (
	table = archive.Table{Name: "things", Columns: []string{"a", "b", "c"}}
	rows  = [][]any{
		{nil, int64(math.MaxInt64), true},
		{"", "two\nlines, <é> and \x00", []byte{}},
		{[]byte{0, 255}, int64(-1), strings.Repeat("long ", 20_000)},
	}
)

func write(t *testing.T, rows ...[]any) []byte {
	t.Helper()
	var file bytes.Buffer
	w, err := archive.NewWriter(&file, 7)
	err = errors.Join(err, w.Table(table))
	for _, row := range rows {
		err = errors.Join(err, w.Row(row))
	}
	if err = errors.Join(err, w.Finish()); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func read(file []byte) (rows [][]any, err error) {
	r, err := archive.NewReader(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	if _, err := r.Table(); err != nil {
		return nil, err
	}
	for {
		row, err := r.Row()
		if err != nil {
			return nil, err
		} else if row == nil {
			return rows, r.Check()
		}
		rows = append(rows, row)
	}
}

func TestCellsComeBackExactly(t *testing.T) {
	if got, err := read(write(t, rows...)); err != nil || !reflect.DeepEqual(got, rows) {
		t.Errorf("got %.100v, %v", got, err)
	}
	if got, err := read(write(t, []any{"not \xff UTF-8", nil, nil})); err != nil || !reflect.DeepEqual(got[0][0], []byte("not \xff UTF-8")) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestNoCutOrChangedFileIsReadAsSomethingElse(t *testing.T) {
	file := write(t, rows...)
	for i := range file {
		if _, err := read(file[:i]); err == nil {
			t.Errorf("it was read when cut to %d of %d bytes", i, len(file))
		}
		changed := slices.Clone(file)
		changed[i] ^= 0x10
		if got, err := read(changed); err == nil && !reflect.DeepEqual(got, rows) { // some of gzip's header means nothing
			t.Errorf("it was read wrongly with byte %d changed", i)
		}
	}
}

func TestEditedLinesAreRefused(t *testing.T) {
	zip, err := gzip.NewReader(bytes.NewReader(write(t, rows...)))
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(zip)
	if err != nil {
		t.Fatal(err)
	}
	lines := string(text)
	for want, edited := range map[string]string{
		"checksum does not match":    strings.Replace(lines, "true", "false", 1),
		"ends before its checksum":   strings.Split(lines, `{"sha256"`)[0],
		"goes on after its checksum": lines + lines,
		"a row cannot be read":       strings.Replace(lines, "null,", "", 1),
		"use a newer Backstitch":     strings.Replace(lines, `"backstitch_export":1`, `"backstitch_export":2`, 1),
		"not a Backstitch export":    "{}\n",
	} {
		var file bytes.Buffer
		zip := gzip.NewWriter(&file)
		if _, err := io.WriteString(zip, edited); err != nil || zip.Close() != nil {
			t.Fatal(err)
		}
		if _, err := read(file.Bytes()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
