// Command installers makes an npm package, wheels and a Homebrew formula from a release's
// archives, and puts them beside those. It publishes nothing.
//
//	go run ./packaging/installers FOLDER URL
//
// URL is where the archives will be: a release's download address, or file://FOLDER.
package main

import (
	"errors"
	"log"
	"os"
)

const (
	summary = "See what an MCP server really does before you trust it, then keep it to that"
	license = "Apache-2.0"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: go run ./packaging/installers FOLDER URL")
	}
	if err := write(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func write(dir, url string) error {
	builds, err := readBuilds(dir)
	if err != nil {
		return err
	}
	err = errors.Join(writeNPM(dir, builds), writeFormula(dir, url, builds))
	for _, b := range builds {
		err = errors.Join(err, writeWheel(dir, b))
	}
	return err
}
