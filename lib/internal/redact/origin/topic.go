package origin

import (
	"path"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/evidence"
	"github.com/syl-tools/syl/lib/internal/redact/names"
)

// secretPrinters are the commands whose job is to print a secret, though none of their words names one.
const secretPrinters = "pass gopass pwgen apg mkpasswd htpasswd diceware op:read op:item bw:get bw:unlock bw:generate lpass:show rbw:get keyring:get keepassxc-cli:show " +
	"vault:read vault:kv bao:read bao:kv wg:genkey wg:genpsk openssl:rand sops:-d sops:--decrypt sops:decrypt gpg:-d gpg:--decrypt age:-d " +
	"ansible-vault:view systemd-creds:decrypt rclone:reveal rclone:obscure consul:keygen secret-tool:lookup"

// topicOf returns the evidence that the commands of a line give for what they print.
func topicOf(commands [][]string) evidence.Level {
	topic := evidence.Nowhere
	for _, words := range commands {
		program := path.Base(words[0])
		switch {
		case strings.HasSuffix(program, "sum") || program == "wc" || slices.Contains(words, "pubkey"):
			if len(commands) <= 2 { // what it is given does not show
				return evidence.Nowhere
			}
		case slices.ContainsFunc(words[1:], func(word string) bool { return chars.Among(word, "help -help --help search") }) && program != "secret-tool":
		case chars.Among(program, "jq yq"):
			if topic > evidence.Likely && len(words) > 1 && asksForOther(words[len(words)-1]) {
				topic = evidence.Possible
			} else {
				topic = max(topic, askedFor(words))
			}
		case chars.Among(program, "git") && !slices.Contains(words, "config"), chars.Among(program, "ls find tree stat file du cd mkdir rm cp mv chmod test which go cargo make pytest journalctl man"):
		case chars.Among(program, "grep egrep rg ag ack") && !slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "-o") }):
			shown, _ := shownFiles(words)
			for _, file := range shown {
				topic = max(topic, OfFile(file).Topic)
			}
			if len(commands) > 1 && slices.ContainsFunc(commands, func(next []string) bool { return chars.Among(next[0], "cut awk") }) && slices.ContainsFunc(words, mentionsSecret) {
				topic = evidence.Evident
			}
		case chars.Among(program, "echo printf"):
			topic = max(topic, askedFor(slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !strings.HasPrefix(word, "$") })))
		default:
			topic = max(topic, askedFor(words))
		}
	}
	return topic
}

// askedFor judges one command by its words. The last that names anything decides: "get secret db -o name" prints none.
func askedFor(words []string) evidence.Level {
	topic := evidence.Nowhere
	for i, word := range words {
		if shown, shows := shownFiles(words[i:]); shows && (i == 0 || len(shown) > 0) { // as in "docker exec app cat FILE"
			for _, file := range shown {
				topic = max(topic, OfFile(file).Topic)
			}
			return topic
		}
		name := names.Classify(word)
		if word == "secrets" {
			name = names.Token
		}
		switch {
		case i == 0 && chars.Among(word, secretPrinters), i > 0 && chars.Among(words[0]+":"+word, secretPrinters):
			topic = evidence.Evident
		case chars.Among(word, "run logs build install test apply delete rm") && topic == evidence.Nowhere && i < 3 && names.FamiliarPrograms.Has(words[0]):
			return evidence.Nowhere
		case strings.HasPrefix(word, "http") && names.Cue(path.Base(word)) > evidence.Nowhere:
			topic = max(topic, evidence.Likely)
		case strings.HasPrefix(strings.ToLower(word), "select ") && mentionsSecret(word):
			topic = max(topic, evidence.Expected)
		case chars.Among(words[0], "awk sed grep") && mentionsSecret(word):
			topic = evidence.Evident
		case strings.HasPrefix(word, "--") && i+1 < len(words) && words[i+1][0] != '-', strings.Contains(word, "://") && !strings.HasPrefix(word, "op:"),
			strings.Contains(word, "=") && !strings.HasPrefix(word, "jsonpath") && !strings.HasPrefix(word, "-o") && !strings.HasPrefix(word, "--template"):
			// What a command is given says nothing of what it prints.
		case name > names.Hinted && names.LastPart(word) != "auth", word == "--with-decryption":
			topic = evidence.Evident
		case topic > evidence.Nowhere && asksForOther(word):
			topic = evidence.Possible
		case name > names.Unnamed && names.Cue(word) > evidence.Nowhere && names.LastPart(word) != "auth", chars.Among(word, "keygen genkey decrypt"):
			topic = max(topic, evidence.Likely)
		case chars.Among(names.LastPart(word), "config configuration history env printenv ps crontab output"):
			topic = max(topic, evidence.Possible)
		}
	}
	if lists(words) {
		return min(topic, evidence.Possible)
	}
	return topic
}

// lists reports whether a command prints the names or ids of secrets, and not their values.
func lists(words []string) bool {
	line := strings.Join(words, " ")
	if _, rest, found := strings.Cut(line+" ", " get secret"); found && (strings.HasPrefix(rest, " ") || strings.HasPrefix(rest, "s ")) {
		return !strings.Contains(line, " -o") && !strings.Contains(line, " --output") && !strings.Contains(line, " --template")
	}
	return slices.ContainsFunc(words, func(word string) bool {
		return chars.Among(word, "list ls describe") || strings.HasPrefix(strings.TrimLeft(word, "-"), "list-") || word == "create" && chars.Among(words[0], "docker podman")
	})
}

// mentionsSecret reports whether a query or a script names a secret anywhere.
func mentionsSecret(script string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(script, func(r rune) bool { return !chars.Is(byte(r), chars.Identifier) }), func(word string) bool { return names.Classify(word) > names.Hinted })
}

// printsPublicValue reports whether a command may print a random word that is no secret.
func printsPublicValue(words []string) bool {
	last := words[len(words)-1]
	encodes := strings.HasPrefix(words[0], "base") && !slices.ContainsFunc(words, func(word string) bool { return chars.Among(word, "-d -D --decode") })
	return encodes || asksForOther(last) || names.Public(last) && last[0] != '-' && !strings.Contains(last, "/") || chars.Among(words[0], "mktemp nanoid ipfs") ||
		slices.ContainsFunc(words, func(word string) bool {
			return chars.Among(word, "pubkey dgst base64 -base64 -c -e") && word != words[0] || strings.Contains(word, "random")
		})
}

// asksForOther reports whether a word selects something about a secret, such as its name.
func asksForOther(word string) bool {
	last := names.LastPart(word)
	return word[0] != '-' && (names.Attributes.Has(last) || chars.Among(last, "user username host port database namespace crt status")) && !strings.Contains(word, "/")
}
