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

// A static file's address holds a hash of its content, so browsers keep it for
// good and still see every new release.
var staticNames, staticContent = loadStatic()

func loadStatic() (hashedNames map[string]string, byHashedName map[string][]byte) {
	files := map[string][]byte{}
	err := fs.WalkDir(embedded, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := embedded.ReadFile(name)
		if path.Dir(name) == "styles" {
			files[Stylesheet] = append(files[Stylesheet], content...)
		} else {
			files[entry.Name()] = content
		}
		return err
	})
	if err != nil {
		panic(err) // the files are part of the program
	}
	hashedNames, byHashedName = map[string]string{}, map[string][]byte{}
	for name, content := range files {
		sum := sha256.Sum256(content)
		hashed := fmt.Sprintf("%x-%s", sum[:6], name)
		hashedNames[name], byHashedName[hashed] = hashed, content
	}
	return hashedNames, byHashedName
}

// Path returns the address of a file of the static folder.
func Path(name string) string { return "/static/" + staticNames[name] }

// Serve answers a request for the file that the parameter "file" names.
func Serve(c echo.Context) error {
	name := c.Param("file")
	if hashed, ok := staticNames[name]; ok && path.Ext(name) == ".js" {
		return c.Redirect(http.StatusFound, "/static/"+hashed) // a module imports another by its plain name
	}
	content, ok := staticContent[name]
	if !ok {
		return echo.ErrNotFound
	}
	c.Response().Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	return c.Blob(http.StatusOK, mime.TypeByExtension(path.Ext(name)), content)
}
