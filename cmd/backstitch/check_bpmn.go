package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/backstitch-bpm/backstitch/process/bpmn"
)

func (c *checkCmd) isBPMN(source []byte) bool {
	return bpmn.IsXML(source) || strings.HasPrefix(strings.ToLower(filepath.Ext(c.File)), ".bpmn")
}

// importBPMN returns the definitions that the server would make of a file and its overlay.
func (c *checkCmd) importBPMN(source []byte) ([]checkedDefinition, error) {
	file, err := bpmn.Read(source)
	if err != nil {
		return nil, err
	}
	overlay, err := c.readOverlay()
	if err != nil {
		return nil, err
	}
	shares, err := file.Share(overlay)
	if err != nil {
		return nil, err
	}
	var items []checkedDefinition
	for _, key := range file.Keys() {
		imported, err := file.Import(key, shares[key])
		if err != nil {
			return nil, err
		}
		items = append(items, c.item(imported.Process, imported.Warnings))
	}
	return items, nil
}

// readOverlay blames the overlay's file for its own faults.
func (c *checkCmd) readOverlay() (overlay bpmn.Overlay, err error) {
	path := c.overlayPath()
	if path == "" {
		return overlay, nil
	}
	text, err := readLimited(path)
	if err != nil || len(bytes.TrimSpace(text)) == 0 {
		return overlay, err
	}
	if overlay, err = bpmn.ParseOverlay(text); err != nil {
		c.blamed = path
	}
	return overlay, err
}

// overlayPath finds invoice.overlay.yaml, or invoice.bpmn.overlay.yaml, beside invoice.bpmn.
func (c *checkCmd) overlayPath() string {
	if c.Overlay != "" || c.File == "-" {
		return c.Overlay
	}
	for _, stem := range []string{strings.TrimSuffix(c.File, filepath.Ext(c.File)), c.File} {
		for _, ending := range []string{".overlay.yaml", ".overlay.yml", ".overlay.json"} {
			if _, err := os.Stat(stem + ending); !errors.Is(err, os.ErrNotExist) {
				return stem + ending
			}
		}
	}
	return ""
}
