package main

import (
	"cmp"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress draws a bar on a terminal, and nothing anywhere else.
type progress struct {
	options []progressbar.Option // nil unless it is on a terminal
	bar     *progressbar.ProgressBar
}

func newProgress(w io.Writer, doing string, inBytes bool) *progress {
	if file, ok := w.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return &progress{}
	}
	return &progress{options: []progressbar.Option{
		progressbar.OptionSetWriter(w), progressbar.OptionSetDescription(doing), progressbar.OptionShowBytes(inBytes),
		progressbar.OptionShowCount(), progressbar.OptionSetWidth(20),
		progressbar.OptionThrottle(100 * time.Millisecond),
		progressbar.OptionClearOnFinish(),
	}}
}

// show takes a total of 0 for one that is not known. A bar that cannot be drawn is no reason to stop.
func (p *progress) show(done, total int64) {
	if p.options == nil {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions64(cmp.Or(total, -1), p.options...)
	}
	_ = p.bar.Set64(done)
}

func (p *progress) end() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
