package temporal

import (
	"slices"
	"strconv"
	"strings"
)

// itemPrefix begins the items that the connector gives, and keeps them from being taken for the keys of rows.
const itemPrefix = "#"

// items names the calls of an activity that runs many times at once, where the workflow does not. It has an
// entry for each activity that has been called, since Backstitch wants an item for all of its calls or for none.
type items map[string]*series

// series is the calls of one activity.
type series struct {
	HasItems bool `json:"has_items,omitempty"`
	// Given is the highest number that an item has had.
	Given int `json:"given,omitempty"`
	// Unclaimed are the items of earlier runs that this one has not asked for.
	Unclaimed []earlierItem `json:"unclaimed,omitempty"`
	// HasMatched says that a call has come with the arguments of an earlier one, so those do not change by themselves.
	HasMatched bool `json:"has_matched,omitempty"`
}

type earlierItem struct {
	Item      string `json:"item"`
	Arguments string `json:"arguments"` // a fingerprint
	HasFailed bool   `json:"has_failed,omitempty"`
}

// itemsOf returns the items that a case's executions have, for a new run to claim.
func itemsOf(executions []execution) items {
	all := items{}
	for _, e := range executions {
		if all[e.Activity] == nil {
			all[e.Activity] = &series{}
		}
		s := all[e.Activity]
		s.HasItems = s.HasItems || e.Item != ""
		text, isGiven := strings.CutPrefix(e.Item, itemPrefix)
		number, err := strconv.Atoi(text)
		if !isGiven || err != nil {
			continue
		}
		s.Given = max(s.Given, number)
		latest := earlierItem{Item: e.Item, Arguments: fingerprint(e.Arguments), HasFailed: e.State == "aborted"}
		if i := slices.IndexFunc(s.Unclaimed, func(other earlierItem) bool { return other.Item == e.Item }); i >= 0 {
			s.Unclaimed[i] = latest
		} else {
			s.Unclaimed = append(s.Unclaimed, latest)
		}
	}
	return all
}

// name gives an item to each open call that needs one. Those that repeat an earlier call choose first.
func (all items) name(open []*call) {
	var rest []*call
	for _, c := range open {
		if c.isNamed {
			continue
		}
		c.isNamed = true
		if all[c.activity] == nil {
			all[c.activity] = &series{HasItems: c.item != "" || mayBeOneOfMany(c, open)}
		}
		if s := all[c.activity]; s.HasItems && c.item == "" {
			if c.item = s.claimEqual(fingerprint(c.arguments)); c.item == "" {
				rest = append(rest, c)
			}
		}
	}
	for _, c := range rest {
		c.item = all[c.activity].claimOther()
	}
}

// mayBeOneOfMany judges an activity's first call. Among parallel work, the order of calls may be another next time.
// A child workflow is asked about before the next can be started, so its siblings are never open yet.
func mayBeOneOfMany(c *call, open []*call) bool {
	hasTwin := slices.ContainsFunc(open, func(other *call) bool { return other != c && other.activity == c.activity })
	return hasTwin || (c.arguments != nil && (len(open) > 1 || c.kind == childKind))
}

func (s *series) claimEqual(arguments string) string {
	item := s.claim(func(earlier earlierItem) bool { return earlier.Arguments == arguments })
	s.HasMatched = s.HasMatched || item != ""
	return item
}

// claimOther prefers an earlier item to a new one. The call may be that work with changed arguments, and Backstitch
// then undoes the old effect first, or asks a person. But an item that has failed passes on its effect key,
// so it is left to its own call once arguments have proved to tell the calls apart.
func (s *series) claimOther() string {
	if item := s.claim(func(earlier earlierItem) bool { return !earlier.HasFailed || !s.HasMatched }); item != "" {
		return item
	}
	s.Given++
	return itemPrefix + strconv.Itoa(s.Given)
}

func (s *series) claim(fits func(earlierItem) bool) string {
	i := slices.IndexFunc(s.Unclaimed, fits)
	if i < 0 {
		return ""
	}
	item := s.Unclaimed[i].Item
	s.Unclaimed = slices.Delete(s.Unclaimed, i, i+1)
	return item
}
