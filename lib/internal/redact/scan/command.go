package scan

import (
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/looks"
	"github.com/syl-tools/syl/lib/internal/redact/names"
)

// usage says where a program takes a password, apart from options with a name such as --password.
type usage struct {
	// options take the password as their value. With attached, only in the same word, as in -pPASSWORD.
	options  string
	attached bool
	// separator precedes the password in a value that starts with a user.
	separator string
	// after lists subcommands, one of which must come first. Without options, the password is the
	// operand at position after it, counted from 1.
	after    string
	position int
}

func usageOf(program string) (u usage, known bool) {
	switch program {
	case "mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlsh", "mysqlcheck", "mariadb", "mariadb-dump", "mariadb-admin", "7z", "7za", "rar", "unrar":
		return usage{options: "-p", attached: true}, true
	case "sshpass", "mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport", "cqlsh", "cypher-shell", "rabbitmqadmin":
		return usage{options: "-p"}, true
	case "docker", "podman", "buildah", "skopeo", "nerdctl", "helm", "oras", "crane", "az", "oc", "cf", "fly":
		return usage{options: "-p", after: "login"}, true
	case "redis-cli", "valkey-cli", "redis-benchmark":
		return usage{options: "-a"}, true
	case "sqlcmd", "bcp", "zip", "unzip", "ipmitool", "mosquitto_pub", "mosquitto_sub":
		return usage{options: "-P"}, true
	case "ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami", "ldappasswd":
		return usage{options: "-w"}, true
	case "snmpwalk", "snmpget":
		return usage{options: "-c -A -X"}, true
	case "openssl":
		return usage{options: "-k -K", after: "enc aes-256-cbc"}, true
	case "curl", "etcdctl":
		return usage{options: "-u -U -su --user --proxy-user", separator: ":"}, true
	case "http", "https", "xh":
		return usage{options: "-a", separator: ":"}, true
	case "lftp":
		return usage{options: "-u", separator: ","}, true
	case "smbclient", "rpcclient":
		return usage{options: "-U --user", separator: "%"}, true
	case "htpasswd":
		return usage{after: "-b -bc -cb -Bb -bB -Bbc -bBc -cbB", position: 3}, true
	case "rabbitmqctl":
		return usage{after: "add_user change_password", position: 2}, true
	case "mosquitto_passwd":
		return usage{after: "-b", position: 3}, true
	case "wpa_passphrase":
		return usage{position: 2}, true
	case "poetry":
		return usage{after: "config", position: 3}, true
	case "mc":
		return usage{after: "set", position: 4}, true
	case "nmcli":
		return usage{after: "password", position: 1}, true
	case "dotnet", "nuget":
		return usage{options: "-k", after: "push"}, true
	case "twine", "influx", "unlock-keychain", "create-keychain":
		return usage{options: "-p"}, true
	case "ssh-keygen":
		return usage{options: "-N -P"}, true
	case "vault", "cargo", "wandb":
		return usage{after: "login unseal", position: 1}, true
	}
	return usage{}, false
}

// command finds the passwords in a command line, or an SQL statement, that starts with the word.
func (s *scanner) command(start, end int) {
	text := s.text
	if chars.At(text, start-1) == '/' && chars.At(text, end) == ':' && chars.Among(text[start:end], "p pass password") && chars.Is(chars.At(text, start-2), chars.Blank) { // Windows style
		if value, _ := chars.Argument(text, end+1); !strings.Contains(text[value.Start:value.End], "=") {
			s.addIf(value, names.Password, false)
		}
	}
	if chars.At(text, end) == '(' && chars.Among(names.LastPart(text[start:end]), "connect connection") {
		s.connection(end)
	}
	if skipSeparator(text, end) == end {
		return
	}
	switch word := text[start:end]; word {
	case "echo", "printf":
		s.piped(end)
	case "sqlplus", "expdp", "impdp":
		value, _ := chars.Argument(text, chars.SkipGap(text, end))
		s.after(value, "/", "@")
	case "ConvertTo-SecureString":
		value, _ := chars.Argument(text, chars.SkipGap(text, end))
		s.addIf(value, names.Password, chars.At(text, value.Start) != '-')
	case "-t", "-k", "-p", "-a":
		value, _ := chars.Argument(text, chars.SkipGap(text, end))
		if content := text[value.Start:value.End]; word == "-p" && looks.Generated(content) {
			s.addIf(value, names.Password, false)
		} else if chars.Has(content, chars.Upper) && !strings.Contains(content, "/") {
			s.addIf(value, names.Neutral, false)
		}
	case "on": // a user in a Redis ACL
		if value, _ := chars.Argument(text, chars.SkipGap(text, end)); chars.At(text, value.Start) == '>' && strings.Contains(strings.ToLower(chars.Before(text, start)), "user ") {
			s.addIf(chars.Span{Start: value.Start + 1, End: value.End}, names.Password, false)
		}
	case "AUTH": // a command of Redis, with or without a user
		if lead := chars.Before(text, start); strings.Contains(lead, "-cli ") || strings.HasSuffix(lead, "6379> ") {
			last := chars.EndOfLine(text[:min(len(text), end+chars.MaxValue)], end)
			value, _ := chars.Argument(text, chars.SkipBack(text, last, ^chars.Blank))
			s.addIf(value, names.Password, true)
		}
	case "BY", "by":
		value, last := chars.Argument(text, chars.SkipGap(text, end))
		if (word == "BY" || chars.At(text, last-1) == '\'' || looks.Mixed(text[value.Start:value.End])) && strings.Contains(strings.ToUpper(chars.Before(text, start)), "IDENTIFIED ") {
			s.addIf(value, names.Password, true)
		}
	default:
		if u, known := usageOf(word); known {
			s.arguments(u, end)
		}
	}
}

func (s *scanner) arguments(u usage, i int) {
	const most = 40
	text, ready, operands, isValue := s.text, u.after == "", 0, false
	for range most {
		start := skipSeparator(text, i)
		value, end := chars.Argument(text, start)
		word := text[value.Start:value.End]
		if start == i || end == start {
			return
		}
		i = end
		switch {
		case !ready:
			ready = chars.Among(word, u.after)
			continue
		case isValue:
		case u.options == "" && !strings.ContainsAny(word[:min(len(word), 1)], "-") && !strings.Contains(strings.TrimRight(word, "="), "="):
			if operands++; operands != u.position || (chars.Among("login", u.after) && !looks.Random(word)) {
				continue
			}
		case chars.Among(word, u.options) && !chars.Is(chars.At(text, end), chars.Quote):
			isValue = !u.attached
			continue
		case len(word) >= 2 && chars.Among(word[:2], u.options):
			if value.Start += 2; value.Start == start+2 { // the quotes may start after the option
				value, i = chars.Argument(text, value.Start)
			}
		default:
			continue
		}
		if u.separator != "" {
			s.userAndPassword(value, u.separator)
		} else {
			s.addIf(value, names.Password, true)
		}
		if isValue = false; u.options == "-p" { // any later one is another program's, as in sshpass -p … ssh -p 22
			return
		}
	}
}

// skipSeparator skips what parts the words of a command, which may be written as a list of strings.
func skipSeparator(text string, i int) int {
	if strings.HasPrefix(text[i:], `",`) {
		i++
	}
	if chars.At(text, i) == ',' && chars.At(text, i-1) == '"' && chars.At(text, chars.Skip(text, i+1, chars.Space)) == '"' {
		return chars.Skip(text, i+1, chars.Space)
	}
	return chars.SkipGap(text, i)
}

// connection masks a password among the strings of a call at i, such as connect("host", "user", "…").
func (s *scanner) connection(i int) {
	for position := 0; chars.OneOf(chars.At(s.text, i), "(,"); position++ {
		value, ok := chars.Quoted(s.text, chars.Skip(s.text, i+1, chars.Blank))
		if !ok {
			return
		}
		if content := s.text[value.Start:value.End]; position == 2 && (looks.Chosen(content) || looks.Generated(content)) {
			s.addIf(value, names.Password, false)
		}
		i = value.End + 1
	}
}

// userAndPassword masks the password in user:password, and a user that is an API's key.
func (s *scanner) userAndPassword(value chars.Span, separator string) {
	user, _, _ := strings.Cut(s.text[value.Start:value.End], separator)
	s.addIf(chars.Span{Start: value.Start, End: value.Start + len(user)}, names.Hinted, false)
	if start := value.Start + len(user) + len(separator); start < value.End {
		s.addIf(chars.Span{Start: start, End: value.End}, names.Password, true)
	}
}

// piped masks what is echoed, from i on, into a program that reads a password.
func (s *scanner) piped(i int) {
	text := s.text
	value, end := chars.Argument(text, chars.SkipGap(text, i))
	if chars.Among(text[value.Start:value.End], `-n -e %s %s\n`) {
		value, end = chars.Argument(text, chars.SkipGap(text, end))
	}
	pipe := chars.SkipGap(text, end)
	if chars.At(text, pipe) != '|' {
		return
	}
	reader := text[pipe:min(len(text), pipe+200)]
	reader = reader[:chars.EndOfLine(reader, 0)]
	if strings.Contains(reader, "chpasswd") {
		s.userAndPassword(value, ":")
		return
	}
	for _, sign := range []string{"--password-stdin", "--with-token", "sudo -S", "secret create", "secrets create", "secret put", "secret set", "kinit", "cryptsetup", "passwd", "login", "--passphrase-fd", "unlock"} {
		if strings.Contains(reader, sign) {
			s.addIf(value, names.Password, true)
		}
	}
}
