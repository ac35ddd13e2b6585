// Package assets serves the scripts, the stylesheet and the logo.
package assets

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"path"

	"github.com/labstack/echo/v4"
)

// Stylesheet is the files of the styles folder, joined in the order of their names.
const Stylesheet = "backstitch.css"

//go:embed static styles
var embedded embed.FS

// files are served from a folder whose name is a hash of them all. So browsers keep them
// for good and still see every new release, and one module imports another by its plain name.
var files, folder = load()

func load() (byName map[string][]byte, hashed string) {
	byName = map[string][]byte{}
	hash := sha256.New()
	err := fs.WalkDir(embedded, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := embedded.ReadFile(name)
		hash.Write(content)
		if path.Dir(name) == "styles" {
			byName[Stylesheet] = append(byName[Stylesheet], content...)
		} else {
			byName[entry.Name()] = content
		}
		return err
	})
	if err != nil {
		panic(err) // the files are part of the program
	}
	return byName, fmt.Sprintf("%x", hash.Sum(nil)[:6])
}

// Path returns the address of a file of the static folder, or of the [Stylesheet].
func Path(name string) string { return "/static/" + folder + "/" + name }

// Mount adds the files' addresses.
func Mount(e *echo.Echo) {
	e.Match([]string{http.MethodGet, http.MethodHead}, "/static/:folder/:file", serve)
}

func serve(c echo.Context) error {
	name := c.Param("file")
	content, found := files[name]
	if !found || c.Param("folder") != folder {
		return echo.ErrNotFound
	}
	c.Response().Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	return c.Blob(http.StatusOK, mime.TypeByExtension(path.Ext(name)), content)
}
