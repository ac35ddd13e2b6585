package migrations

import (
	"cmp"
	"context"
	"database/sql"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

func init() { inGo[15] = foldCaseNames }

// foldCaseNames gives each case the name by which a search finds it. SQL cannot do
// that, since the databases fold the case of letters outside ASCII differently.
func foldCaseNames(ctx context.Context, tx *sql.Tx) error {
	for after := ""; ; {
		names, err := caseNamesAfter(ctx, tx, after)
		if err != nil || len(names) == 0 {
			return err
		}
		for _, n := range names {
			const update = "UPDATE cases SET folded_name = $1 WHERE case_id = $2"
			if _, err := tx.ExecContext(ctx, update, n.folded(), n.id); err != nil {
				return err
			}
			after = n.id
		}
	}
}

type caseName struct{ id, key, title string }

func (n caseName) folded() string {
	shown := n.title + " · " + cmp.Or(n.key, "#"+n.id[max(0, len(n.id)-8):])
	return cases.Fold().String(strings.ToLower(strings.ToUpper(norm.NFKC.String(shown))))
}

func caseNamesAfter(ctx context.Context, tx *sql.Tx, after string) (names []caseName, err error) {
	rows, err := tx.QueryContext(ctx, `
		SELECT c.case_id, c.case_key, SUBSTR(d.name, 1, 200)
		FROM cases AS c JOIN definitions AS d ON d.key = c.definition AND d.version = c.definition_version
		WHERE c.case_id > $1 ORDER BY c.case_id LIMIT 1000`, after)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var n caseName
		if err := rows.Scan(&n.id, &n.key, &n.title); err != nil {
			return nil, err
		}
		names = append(names, n)
	}
	return names, rows.Err()
}
