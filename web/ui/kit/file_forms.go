package kit

import (
	"bytes"
	"context"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"mime/multipart"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/files"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/internal/sheet"
)

const (
	// maxFileForm bounds a form with all its files. One that is too large is skipped, so that the rest is not lost.
	maxFileForm = 20 * files.MaxBytes
	// pieceBytes is how much of a control's text is passed on at a time.
	pieceBytes = 4 << 10
)

// unescapePart undoes what a browser does to the name of a control or a file in a multipart form.
var unescapePart = strings.NewReplacer("%22", `"`, "%0D", "\r", "%0A", "\n").Replace

// FileForms stores the files that are chosen in a form, while that arrives.
type FileForms struct {
	Accounts *accounts.Service
	Files    *files.Service
	Logger   *slog.Logger
}

// Flatten turns a multipart request into an ordinary form of unknown length. Reading that stores each file, and gives
// a short text in its place. So no file is ever in memory, and no page has to know how its form was sent.
func (ff FileForms) Flatten(c echo.Context) error {
	r := c.Request()
	if r.ContentLength > maxFileForm {
		return files.ErrTooLarge
	}
	sent := r.WithContext(r.Context())
	sent.Body = io.NopCloser(io.LimitReader(r.Body, maxFileForm))
	parts, err := sent.MultipartReader()
	if err != nil {
		return errUnreadableForm
	}
	flat := r.Clone(r.Context())
	flat.Header.Set(echo.HeaderContentType, echo.MIMEApplicationForm)
	flat.ContentLength = -1
	flat.Body = io.NopCloser(&flatForm{FileForms: ff, c: c, parts: parts})
	c.SetRequest(flat)
	return nil
}

// flatForm reads as the URL encoding of a multipart form.
type flatForm struct {
	FileForms
	c     echo.Context
	parts *multipart.Reader
	// text is the control that is being passed on, or nil between two.
	text  *multipart.Part
	ready bytes.Buffer
	// hasToken says that the form has shown the token of one of our pages, which comes before any file.
	hasToken bool
}

func (f *flatForm) Read(p []byte) (int, error) {
	for f.ready.Len() == 0 {
		step := f.passText
		if f.text == nil {
			step = f.beginPart
		}
		if err := step(); err != nil {
			return 0, err
		}
	}
	return f.ready.Read(p)
}

func (f *flatForm) beginPart() error {
	part, err := f.parts.NextRawPart()
	if err != nil {
		return err
	}
	name := unescapePart(part.FormName())
	control, isChoice := strings.CutPrefix(name, ChoosePrefix)
	switch {
	case strings.HasPrefix(name, SheetPrefix):
		return f.takeSheet(name, part)
	case !isChoice:
		f.text = part
		f.add(name, "")
	case part.FileName() != "":
		return f.takeFile(control, part)
	}
	return nil
}

func (f *flatForm) passText() error {
	piece, err := io.ReadAll(io.LimitReader(f.text, pieceBytes))
	if f.text.FormName() == csrfField {
		f.hasToken = len(piece) > 0 && subtle.ConstantTimeCompare(piece, []byte(Cookie(f.c, csrfCookie))) == 1
	}
	if len(piece) < pieceBytes {
		f.text = nil
	}
	f.ready.WriteString(url.QueryEscape(string(piece)))
	return err
}

// takeSheet leaves the reason in the form, and nothing else, if the file is too long.
func (f *flatForm) takeSheet(name string, part *multipart.Part) error {
	text, err := io.ReadAll(io.LimitReader(sheet.Decode(part), sheet.MaxBytes+1))
	if err != nil || len(text) <= sheet.MaxBytes {
		f.add(name, string(text))
		return err
	}
	f.add(unstoredPrefix+name, fmt.Sprintf("The file is over the limit of %d MB. Bring its rows in parts.", sheet.MaxBytes>>20))
	_, err = io.Copy(io.Discard, part)
	return err
}

// takeFile fails only if the form does not arrive. A file that is refused leaves its reason in the form.
func (f *flatForm) takeFile(control string, part *multipart.Part) error {
	ctx := f.c.Request().Context()
	name := strings.ToValidUTF8(unescapePart(part.FileName()), "_")
	file, err := f.store(ctx, files.Upload{Name: name, MediaType: part.Header.Get(echo.HeaderContentType), Content: part})
	if err == nil {
		text, err := json.Marshal(file)
		f.add(storedPrefix+control, string(text))
		return err
	}
	if ctx.Err() != nil { // the sender has left
		return err
	}
	if problem.From(err) == nil {
		f.Logger.ErrorContext(ctx, "file not stored", "route", f.c.Path(), "error", err)
		err = problem.New(problem.Unavailable, "The server could not store it. Choose it again.")
	}
	f.add(unstoredPrefix+control, fmt.Sprintf("“%.100s” was not attached. %s", name, Sentence(problem.From(err).Message)))
	_, err = io.Copy(io.Discard, part)
	return err
}

func (f *flatForm) store(ctx context.Context, upload files.Upload) (none versioning.Attachment, err error) {
	sender, err := f.Accounts.Session(ctx, Cookie(f.c, SessionCookie))
	switch {
	case problem.Is(err, problem.Unauthenticated), !f.hasToken, crossOrigin.Check(f.c.Request()) != nil:
		return none, problem.New(problem.Unauthenticated, "Your sign-in had ended. Choose it again.")
	case err != nil:
		return none, err
	}
	return f.Files.Upload(ctx, sender, upload)
}

func (f *flatForm) add(name, text string) {
	f.ready.WriteString("&" + url.QueryEscape(name) + "=" + url.QueryEscape(text))
}
