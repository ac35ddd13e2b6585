package store

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"slices"

	"gorm.io/gorm"
)

const (
	// pagesPerClearing keeps a clearing from holding SQLite's one writer for long.
	pagesPerClearing = 256
	// maxClearedPages is the first number that [gapOf] could take for the type of a page.
	maxClearedPages = 2 << 24
)

var errTooLargeToClear = errors.New("a SQLite database of over 128 GB cannot be cleared of old copies: export and import it")

// clearGaps zeroes the unused middle of each of SQLite's pages.
//
// SQLite overwrites a row that it deletes, but not always the place from which it once moved that row, and that place
// is in a gap. VACUUM would reach it too, but nobody could write until the whole database had been copied.
func (s *Erasures) clearGaps(ctx context.Context) error {
	pages, err := s.pagesWithLeftovers(ctx)
	if err != nil {
		return err
	}
	for some := range slices.Chunk(pages, pagesPerClearing) {
		if err := s.db.write(ctx, func(tx *gorm.DB) error { return clearGapsOf(tx, some) }); err != nil {
			return err
		}
	}
	return nil
}

// pagesWithLeftovers reads the whole database, and holds up no writer. Nothing that is deleted can come into a gap later.
func (s *Erasures) pagesWithLeftovers(ctx context.Context) (pages []int64, err error) {
	rows, err := s.db.reader.Statement.ConnPool.QueryContext(ctx, "SELECT pgno, data FROM sqlite_dbpage")
	if err != nil {
		return nil, err
	}
	err = scanEach(rows, func(rows *sql.Rows) error {
		var number int64
		var page sql.RawBytes
		if err := rows.Scan(&number, &page); err != nil {
			return err
		}
		if number >= maxClearedPages {
			return errTooLargeToClear
		}
		if gap := gapOf(page); bytes.Count(gap, []byte{0}) < len(gap) {
			pages = append(pages, number)
		}
		return nil
	})
	return pages, err
}

// clearGapsOf reads each page anew, since it may have changed.
func clearGapsOf(tx *gorm.DB, pages []int64) error {
	ctx, conn := tx.Statement.Context, sqlTxOf(tx)
	for _, number := range pages {
		var page []byte
		if err := conn.QueryRowContext(ctx, "SELECT data FROM sqlite_dbpage WHERE pgno = ?", number).Scan(&page); err != nil {
			return err
		}
		clear(gapOf(page))
		if _, err := conn.ExecContext(ctx, "UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?", page, number); err != nil {
			return err
		}
	}
	return nil
}

// gapOf returns the part of a page between the list of its cells and their contents, as in "B-tree Pages" of
// SQLite's file format. It is nil for the first page, which has only the schema, and for a page that is in no tree.
// Those of long values and of the free list begin with a page's number, and so with a 0 or a 1.
func gapOf(page []byte) []byte {
	const interiorIndex, interiorTable, leafIndex, leafTable = 2, 5, 10, 13
	var header int
	switch page[0] {
	case interiorIndex, interiorTable:
		header = 12
	case leafIndex, leafTable:
		header = 8
	default:
		return nil
	}
	cells, contents := int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
	if begin := header + 2*cells; begin <= contents && contents <= len(page) {
		return page[begin:contents]
	}
	return nil
}
