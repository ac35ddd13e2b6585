package document

import (
	"context"
	"io"
	"log/slog"
	"net/url"
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/internal/download"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// MountFiles adds the addresses from which pages get files, and to which files.js sends them.
func MountFiles(user kit.Routes, service *cases.Service, log *slog.Logger) {
	send := func(c echo.Context) error {
		ctx := c.Request().Context()
		file, err := service.AttachableFile(ctx, kit.Actor(c), kit.Param(c, "case"), kit.Param(c, "file"))
		if err == nil {
			download.Send(ctx, c.Response(), log, file, c.QueryParams().Has("view"))
		}
		return err
	}
	for _, path := range []string{"/files", "/cases/:case/files"} {
		user.Get(path+"/:file", send)
		user.For(accounts.DoTasks).PostRepeatable(path, showHeld)
	}
}

// showHeld answers files.js with what a page shows of the file that it has sent, or that a control has been given.
func showHeld(c echo.Context) error { return kit.Show(c, heldFile(kit.Posted(c))) }

type (
	caseKey     struct{}
	unlinkedKey struct{}
)

// NoteCase has the files on a page be fetched from the case in its address. A worker has none but by way of a case.
func NoteCase(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		c.SetRequest(r.WithContext(context.WithValue(r.Context(), caseKey{}, kit.Param(c, "case"))))
		return next(c)
	}
}

// Unlinked has a part of a page only name its files. A worker gets those of a task once it is claimed.
func Unlinked(part templ.Component) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		return part.Render(context.WithValue(ctx, unlinkedKey{}, true), w)
	})
}

func filesPath(ctx context.Context) string {
	if id, _ := ctx.Value(caseKey{}).(string); id != "" {
		return "/cases/" + url.PathEscape(id) + "/files"
	}
	return "/files"
}

func downloadPath(ctx context.Context, file versioning.Attachment) string {
	return filesPath(ctx) + "/" + url.PathEscape(file.ID)
}

func viewPath(ctx context.Context, file versioning.Attachment) string {
	return downloadPath(ctx, file) + "?view"
}

// Encoding is the enctype of a form that has the editor's controls.
func (e Editor) Encoding() string {
	if len(e.fileFields()) > 0 || slices.ContainsFunc(e.Fields, isTable) {
		return echo.MIMEMultipartForm
	}
	return echo.MIMEApplicationForm
}

func (e Editor) fileFields() []versioning.Field {
	return kit.Where(e.Fields, func(fd versioning.Field) bool { return fd.Type == versioning.File })
}

// UnstoredFiles refuses a form in which a file was chosen that could not be taken.
func (e Editor) UnstoredFiles(f kit.Form) error {
	var names []string
	for _, fd := range e.fileFields() {
		names = append(names, ValueName(fd.Key))
	}
	for _, g := range e.grids(f) {
		names = append(names, g.fileInputs()...)
	}
	return f.UnstoredFiles(names...)
}

// viewed is a place in the viewer. That of a control is there even while it has nothing to show.
type viewed struct {
	title, control string
	file           versioning.Attachment
	isOpen         bool
}

// views lists the files in the form's controls, and then those that are only read. The first that can be shown is open.
func (e Editor) views(f kit.Form, read versioning.Values, title func(key string) string) (views []viewed) {
	for _, fd := range e.fileFields() {
		file, _ := kit.FileIn(f.Get(ValueName(fd.Key)))
		views = append(views, viewed{title: fd.Title(), control: ValueName(fd.Key), file: file})
	}
	edited := FieldKeys(e.Fields)
	for _, key := range read.Keys() {
		if file, isFile := read[key].Attachment(); isFile && !slices.Contains(edited, key) {
			views = append(views, viewed{title: title(key), file: file})
		}
	}
	if first := slices.IndexFunc(views, func(v viewed) bool { return download.IsViewable(v.file.MediaType) }); first >= 0 {
		views[first].isOpen = true
	}
	return views
}
