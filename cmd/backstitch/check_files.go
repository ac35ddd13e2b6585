package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxCheckBytes is past the limit of a definition, so that the parser still names that limit.
const maxCheckBytes = 11 << 20

var (
	bpmnEndings    = []string{".bpmn", ".bpmn2", ".bpmn20.xml", ".xml"}
	overlayEndings = []string{".overlay.yaml", ".overlay.yml", ".overlay.json"}
)

// target is a file to check. A BPMN file and its overlay are one target, whichever of them was named.
type target struct{ file, overlay string }

func targetOf(path string) target {
	for _, ending := range overlayEndings {
		if stem, isOverlay := strings.CutSuffix(path, ending); isOverlay {
			return target{diagramNamed(stem), path}
		}
	}
	return target{path, overlayBeside(path)}
}

// overlayBeside finds invoice.overlay.yaml, or invoice.bpmn.overlay.yaml, for invoice.bpmn.
func overlayBeside(path string) string {
	if path == "-" {
		return ""
	}
	return firstFile(overlayEndings, strings.TrimSuffix(path, filepath.Ext(path)), path)
}

// diagramNamed finds invoice.bpmn for the stem invoice, or for invoice.bpmn.
func diagramNamed(stem string) string {
	if file := firstFile(bpmnEndings, stem); file != "" {
		return file
	}
	return firstFile([]string{""}, stem)
}

// firstFile returns the first stem and ending that name a file, or "".
func firstFile(endings []string, stems ...string) string {
	for _, stem := range stems {
		for _, ending := range endings {
			if info, err := os.Stat(stem + ending); err == nil && !info.IsDir() {
				return stem + ending
			}
		}
	}
	return ""
}

// isUnrelated reports whether a path is a folder, or a file of another kind, as a wildcard brings along.
func isUnrelated(path string) bool {
	info, err := os.Stat(path)
	endings := append([]string{".yaml", ".yml", ".json"}, bpmnEndings...)
	return err == nil && (info.IsDir() || !slices.Contains(endings, strings.ToLower(filepath.Ext(path))))
}

// readLimited takes - for standard input.
func readLimited(path string) ([]byte, error) {
	if path == "-" {
		return io.ReadAll(io.LimitReader(os.Stdin, maxCheckBytes))
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	source, err := io.ReadAll(io.LimitReader(file, maxCheckBytes))
	return source, errors.Join(err, file.Close())
}
