// Command backstitch is the process recovery server and its tools.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Demo   demoCmd   `cmd:"" help:"Serve an example with a failed case to recover."`
	Serve  serveCmd  `cmd:"" help:"Serve the API and the pages."`
	Token  tokenCmd  `cmd:"" help:"Manage the tokens with which programs call the API."`
	Rescue rescueCmd `cmd:"" help:"Let a locked-out admin back in, by a link that it prints."`
	Check  checkCmd  `cmd:"" help:"Check process definitions, with no server."`
	Export exportCmd `cmd:"" help:"Write the whole store to a file, as a backup or to move it."`
	Import importCmd `cmd:"" help:"Fill an empty store from an export, and verify it."`
	Verify verifyCmd `cmd:"" help:"Check the stored data against its event log."`

	Version kong.VersionFlag `env:"-" help:"Print the version."`
}

// streams and a context.Context are what a command's Run method may ask for.
type streams struct{ stdout, stderr io.Writer }

// errReported ends the program with status 1 when the command has said why.
var errReported = errors.New("already reported")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills at once
	keepThreadsSpare()
	os.Exit(run(ctx, os.Args[1:], streams{os.Stdout, os.Stderr}))
}

// keepThreadsSpare is for a small machine. Go looks for the database's answer only when a thread
// has nothing else to do, and with two that are busy the next transaction would set out late.
func keepThreadsSpare() {
	const least = 4
	if runtime.NumCPU() < least && os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(least)
	}
}

// run returns the exit status: 1 if the command failed, 2 if it was not understood.
func run(ctx context.Context, args []string, out streams) int {
	answered := false // by --help or --version
	parser := kong.Must(&commands{},
		kong.Name("backstitch"),
		kong.Description("Backstitch recovers failed business processes, redoing only the work that was affected."),
		kong.Vars{"version": "backstitch " + version()},
		kong.DefaultEnvars("BACKSTITCH"),
		kong.Writers(out.stdout, out.stderr),
		kong.Exit(func(int) { answered = true }),
		kong.Bind(out),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if answered {
		return 0
	} else if err != nil {
		fmt.Fprintf(out.stderr, "backstitch: %v\nTry backstitch --help.\n", err)
		return 2
	}
	if err := command.Run(); err != nil {
		if !errors.Is(err, errReported) {
			fmt.Fprintf(out.stderr, "backstitch: %v\n", err)
		}
		return 1
	}
	return 0
}

// release is set by the linker in a release build.
var release string

// version is the release's, or else the module's, which Go takes from the tag or commit that was built.
func version() string {
	if release != "" {
		return release
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
