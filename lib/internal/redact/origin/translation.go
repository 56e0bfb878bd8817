package origin

import (
	"path"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
)

const (
	translationFolders = "locale locales _locales i18n l10n intl lang langs language languages translation translations"
	// languages leaves out the codes that are also usual names of other files, such as "ci", "db" and "id".
	languages = "en de fr es it pt nl sv da nb fi pl cs sk hu ro bg el tr ru uk ar he fa hi th vi ja ko zh"
)

// holdsTranslations reports whether a path, in lower case, is that of a program's messages in some language.
func holdsTranslations(file string) bool {
	folder, base := path.Split(file)
	extension := strings.TrimPrefix(path.Ext(base), ".")
	parts := strings.FieldsFunc(strings.TrimSuffix(base, path.Ext(base)), func(r rune) bool { return strings.ContainsRune("._-", r) })
	has := func(words []string, list string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return chars.Among(word, list) })
	}
	switch {
	case chars.Among(extension, "po pot xlf xliff arb ftl strings stringsdict xcstrings"):
		return true
	case len(parts) == 0 || !chars.Among(extension, "json json5 yml yaml toml ini properties xml resx js mjs ts php"):
		return false
	case has(parts, "config settings secret secrets credentials env"):
		return false
	}
	return has(strings.Split(folder, "/"), translationFolders) || has(parts, translationFolders+" messages strings") ||
		chars.Among(parts[0], languages) && (len(parts) == 1 || len(parts) == 2 && len(parts[1]) == 2)
}
