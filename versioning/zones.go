package versioning

import (
	"archive/zip"
	_ "embed" // for zoneFiles
	"io"
	"strings"
	"sync"
	"time"
)

// zoneFiles is the IANA time zone database, which is in the public domain. [time.LoadLocation]
// prefers a machine's own files even to time/tzdata, so two servers could read one text as two instants.
//
//go:generate cp $GOROOT/lib/time/zoneinfo.zip .
//go:embed zoneinfo.zip
var zoneFiles string

// zones has, by its name, a function that reads each zone the first time that it is needed.
var zones = sync.OnceValue(func() map[string]func() *time.Location {
	archive := embedded(zip.NewReader(strings.NewReader(zoneFiles), int64(len(zoneFiles))))
	byName := make(map[string]func() *time.Location, len(archive.File))
	for _, file := range archive.File {
		byName[file.Name] = sync.OnceValue(func() *time.Location {
			content := embedded(file.Open())
			defer content.Close()
			return embedded(time.LoadLocationFromTZData(file.Name, embedded(io.ReadAll(content))))
		})
	}
	return byName
})

// embedded takes the result of reading zoneFiles, which only a damaged build can fail to do.
func embedded[T any](v T, err error) T {
	if err != nil {
		panic("the built-in time zones cannot be read: " + err.Error())
	}
	return v
}
