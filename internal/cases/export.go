package cases

import (
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"mime"
	"regexp"
	"strconv"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
)

// exportPageSize bounds the events that an export holds in memory, unless it must replay them to mark guesses.
const exportPageSize = 200

// Export is a case's history as a file, up to the event that was last when it was asked for.
type Export struct {
	ContentType, ContentDisposition string
	// Write reads the log a page at a time. After an error the file is incomplete.
	Write func(io.Writer) error
}

// exportedEvent is an event with the fields in it that were provisional at the time.
type exportedEvent struct {
	Event
	Provisional casefile.Guesses `json:"provisional,omitzero"`
}

// eachEvent calls visit for the events of an export, in order.
type eachEvent func(visit func(exportedEvent) error) error

var notInFileNames = regexp.MustCompile(`[^\p{L}\p{N}_]+`)

// Export prepares a case's history in the format "csv" or "json".
func (s *Service) Export(ctx context.Context, actor accounts.Actor, id, format string) (Export, error) {
	return read(ctx, s, actor, id, func(c *casefile.Case) (export Export, err error) {
		ref, events := showRef(refRow(c)), s.eventsThrough(ctx, actor, id, c.Seq(), hasGuessed(c))
		switch format {
		case "csv":
			export = Export{ContentType: "text/csv; charset=utf-8", Write: func(w io.Writer) error { return writeCSV(w, events) }}
		case "json":
			export = Export{ContentType: "application/json", Write: func(w io.Writer) error { return writeJSON(w, ref, events) }}
		default:
			return export, problem.InField(problem.InvalidRequest, "format", "The format must be csv or json.")
		}
		name := notInFileNames.ReplaceAllString("history-"+cmp.Or(c.Key, c.ID), "-")
		export.ContentDisposition = mime.FormatMediaType("attachment", map[string]string{"filename": name + "." + format})
		return export, nil
	})
}

func (s *Service) eventsThrough(ctx context.Context, actor accounts.Actor, id string, last int, guessed bool) eachEvent {
	return func(visit func(exportedEvent) error) (err error) {
		var guesses map[int]casefile.Guesses
		if guessed {
			if guesses, err = s.guessesByEvent(ctx, id, last); err != nil {
				return err
			}
		}
		for after := 0; after < last; after += exportPageSize {
			page, err := s.History(ctx, actor, id, Paging{After: strconv.Itoa(after), Limit: min(exportPageSize, last-after)})
			if err != nil {
				return err
			}
			for _, e := range page.Items {
				if err := visit(exportedEvent{e, guesses[e.Number]}); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

func writeJSON(w io.Writer, ref Ref, events eachEvent) error {
	head, err := json.Marshal(ref)
	if err != nil {
		return err
	}
	separator := string(head[:len(head)-1]) + `,"items":[`
	err = events(func(e exportedEvent) error {
		line, err := json.Marshal(e)
		if err == nil {
			_, err = fmt.Fprintf(w, "%s\n%s", separator, line)
		}
		separator = ","
		return err
	})
	if err == nil {
		_, err = io.WriteString(w, "\n]}\n")
	}
	return err
}

// writeCSV keeps an event's values together in one cell of JSON, where no spreadsheet rounds a number.
func writeCSV(w io.Writer, events eachEvent) error {
	out := csv.NewWriter(w)
	err := out.Write([]string{
		"number", "occurred_at", "recorded_at", "type", "actor", "on_behalf_of",
		"activity", "execution", "incident", "plan", "note", "values", "details", "provisional",
	})
	if err != nil {
		return err
	}
	err = events(func(e exportedEvent) error {
		rest, person := maps.Clone(e.Data), ""
		take := func(key string) (text string) {
			raw := rest[key]
			if delete(rest, key); json.Unmarshal(raw, &text) != nil {
				return string(raw)
			}
			return asText(text)
		}
		if e.OnBehalfOf != nil {
			person = *e.OnBehalfOf
		}
		row := []string{
			strconv.Itoa(e.Number), e.OccurredAt.Format(time.RFC3339Nano), e.RecordedAt.Format(time.RFC3339Nano), e.Type,
			asText(e.Actor), asText(person), take("activity"), take("execution"), take("incident"), take("plan"), take("note"), take("values"),
		}
		details, errDetails := objectCell(rest)
		provisional, errProvisional := objectCell(e.Provisional)
		return cmp.Or(errDetails, errProvisional, out.Write(append(row, details, provisional)))
	})
	out.Flush()
	return cmp.Or(err, out.Error())
}

// objectCell is blank for an object with no members.
func objectCell(object any) (string, error) {
	text, err := json.Marshal(object)
	if string(text) == "{}" {
		return "", err
	}
	return string(text), err
}

// notPlainText matches what a spreadsheet would run as a formula or read as a
// number, and text that begins with the mark itself, so that the mark can always be taken off.
var notPlainText = regexp.MustCompile(`^(?:['\t\r\n]|[\s\p{Z}\p{C}]*[=+\-@＝＋－＠]|\s*[\d.,]+(?:[eE][+-]?\d+)?\s*$)`)

func asText(text string) string {
	if notPlainText.MatchString(text) {
		return "'" + text
	}
	return text
}
