// Command pack writes both forms of the extension below a folder, for packages. Each is laid out as a data folder.
package main

import (
	"errors"
	"log"
	"os"

	"github.com/syl-tools/syl/tools/internal/desktop/linux/gnome"
)

// newest sets how far the list of supported versions reaches.
const newest = 49

func main() {
	_, oldErr := gnome.Install(os.Args[1]+"/gnome-43", 43)
	_, newErr := gnome.Install(os.Args[1]+"/gnome-45", newest)
	if err := errors.Join(oldErr, newErr); err != nil {
		log.Fatal(err)
	}
}
