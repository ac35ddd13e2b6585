package caseview

import (
	"fmt"
	"net/url"
)

// ResourcePath is the address at which a resource is shown and changed.
func ResourcePath(key string) string { return "/resources?key=" + url.QueryEscape(key) }

// DefinitionPath is the address of a process's latest version.
func DefinitionPath(key string) string { return "/definitions/" + url.PathEscape(key) }

// DefinitionVersionPath is the address of one version of a process.
func DefinitionVersionPath(key string, version int) string {
	return fmt.Sprintf("%s?version=%d", DefinitionPath(key), version)
}

// The pages that offer Dismiss, which returns to them.
const (
	InboxPath            = "/incidents"
	WorklistPath         = "/tasks"
	NotificationsPath    = "/notifications"
	AllNotificationsPath = "/notifications?show=all"
)
