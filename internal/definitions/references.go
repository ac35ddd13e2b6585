package definitions

import (
	"context"
	"errors"
	"fmt"

	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/process"
)

// reference is a place where a rule names a definition.
type reference struct{ key, rule, path, verb string }

func referencesOf(def process.Definition) (all []reference) {
	for i, rule := range def.Rules {
		if rule.For != nil && rule.For.Definition != "" {
			path := fmt.Sprintf("rules[%d].for.definition", i)
			all = append(all, reference{rule.For.Definition, rule.Key, path, "acts on cases of"})
		}
		for j, action := range rule.Do {
			if action.StartCase != "" {
				path := fmt.Sprintf("rules[%d].do[%d].start_case", i, j)
				all = append(all, reference{action.StartCase, rule.Key, path, "starts a case of"})
			}
		}
	}
	return all
}

// missingDefinitions warns of each definition that a rule names and the store lacks.
// Such a warning is never stored, since it ends when that definition is added.
func (s *Service) missingDefinitions(ctx context.Context, def process.Definition) (process.Findings, error) {
	var warnings process.Findings
	exists := map[string]bool{def.Key: true}
	for _, ref := range referencesOf(def) {
		if _, asked := exists[ref.key]; !asked && store.IsText(ref.key) {
			_, err := s.store.Definitions.LatestVersion(ctx, ref.key)
			if err != nil && !errors.Is(err, store.ErrNotFound) {
				return nil, err
			}
			exists[ref.key] = err == nil
		}
		if !exists[ref.key] {
			warnings = append(warnings, process.Finding{
				Severity: process.SeverityWarning, Code: "missing_definition", Path: ref.path,
				Message: fmt.Sprintf("the rule %q %s %.200q, but this server has no such definition",
					ref.rule, ref.verb, ref.key),
			})
		}
	}
	return warnings, nil
}
