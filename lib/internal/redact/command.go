package redact

import "strings"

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
	if at(text, start-1) == '/' && at(text, end) == ':' && text[start:end] == "p" && is(at(text, start-2), blank) { // Windows style
		if value, _ := argument(text, end+1); !strings.Contains(text[value.start:value.end], "=") {
			s.addIf(value, passwordName, false)
		}
	}
	if at(text, end) == '(' && among(lastPart(text[start:end]), "connect connection") {
		s.connection(end)
	}
	if skipSeparator(text, end) == end {
		return
	}
	switch word := text[start:end]; word {
	case "echo", "printf":
		s.piped(end)
	case "sqlplus", "expdp", "impdp":
		value, _ := argument(text, skipGap(text, end))
		s.after(value, "/", "@")
	case "ConvertTo-SecureString":
		value, _ := argument(text, skipGap(text, end))
		s.addIf(value, passwordName, at(text, value.start) != '-')
	case "-t", "-k", "-p", "-a":
		value, _ := argument(text, skipGap(text, end))
		if content := text[value.start:value.end]; word == "-p" && generated(content) {
			s.addIf(value, passwordName, false)
		} else if has(content, upper) && !strings.Contains(content, "/") {
			s.addIf(value, neutral, false)
		}
	case "on": // a user in a Redis ACL
		if value, _ := argument(text, skipGap(text, end)); at(text, value.start) == '>' && strings.Contains(strings.ToLower(before(text, start)), "user ") {
			s.addIf(span{value.start + 1, value.end}, passwordName, false)
		}
	case "BY", "by":
		value, last := argument(text, skipGap(text, end))
		if (word == "BY" || at(text, last-1) == '\'' || mixed(text[value.start:value.end])) && strings.Contains(strings.ToUpper(before(text, start)), "IDENTIFIED ") {
			s.addIf(value, passwordName, true)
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
		value, end := argument(text, start)
		word := text[value.start:value.end]
		if start == i || end == start {
			return
		}
		switch i = end; {
		case !ready:
			ready = among(word, u.after)
			continue
		case isValue:
		case u.options == "" && !strings.ContainsAny(word[:min(len(word), 1)], "-") && !strings.Contains(strings.TrimRight(word, "="), "="):
			if operands++; operands != u.position || (among("login", u.after) && !random(word)) {
				continue
			}
		case among(word, u.options) && !is(at(text, end), quote):
			isValue = !u.attached
			continue
		case len(word) >= 2 && among(word[:2], u.options):
			if value.start += 2; value.start == start+2 { // the quotes may start after the option
				value, i = argument(text, value.start)
			}
		default:
			continue
		}
		if u.separator != "" {
			s.userAndPassword(value, u.separator)
		} else {
			s.addIf(value, passwordName, true)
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
	if at(text, i) == ',' && at(text, i-1) == '"' && at(text, skip(text, i+1, space)) == '"' {
		return skip(text, i+1, space)
	}
	return skipGap(text, i)
}

// connection masks a password among the strings of a call at i, such as connect("host", "user", "…").
func (s *scanner) connection(i int) {
	for position := 0; oneOf(at(s.text, i), "(,"); position++ {
		value, ok := quoted(s.text, skip(s.text, i+1, blank))
		if !ok {
			return
		}
		if content := s.text[value.start:value.end]; position == 2 && (chosen(content) || generated(content)) {
			s.addIf(value, passwordName, false)
		}
		i = value.end + 1
	}
}

// userAndPassword masks the password in user:password, and a user that is an API's key.
func (s *scanner) userAndPassword(value span, separator string) {
	user, _, _ := strings.Cut(s.text[value.start:value.end], separator)
	s.addIf(span{value.start, value.start + len(user)}, hinted, false)
	if start := value.start + len(user) + len(separator); start < value.end {
		s.addIf(span{start, value.end}, passwordName, true)
	}
}

// piped masks what is echoed, from i on, into a program that reads a password.
func (s *scanner) piped(i int) {
	text := s.text
	value, end := argument(text, skipGap(text, i))
	if among(text[value.start:value.end], `-n -e %s %s\n`) {
		value, end = argument(text, skipGap(text, end))
	}
	pipe := skipGap(text, end)
	if at(text, pipe) != '|' {
		return
	}
	reader := text[pipe:min(len(text), pipe+200)]
	reader = reader[:endOfLine(reader, 0)]
	if strings.Contains(reader, "chpasswd") {
		s.userAndPassword(value, ":")
		return
	}
	for _, sign := range []string{"--password-stdin", "--with-token", "sudo -S", "secret create", "secrets create", "secret put", "secret set", "kinit", "cryptsetup", "passwd", "login", "--passphrase-fd", "unlock"} {
		if strings.Contains(reader, sign) {
			s.addIf(value, passwordName, true)
		}
	}
}
