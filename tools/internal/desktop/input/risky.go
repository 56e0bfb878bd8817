package input

import (
	"slices"
	"strings"
	"unicode"

	"github.com/syl-tools/syl/tools/internal/ui"
)

// riskyWords name what is hard to take back, in English, German, French and Spanish.
var riskyWords = strings.Fields(`
	delete remove erase discard trash wipe destroy purge overwrite replace reset revert format empty
	send submit post publish share reply forward upload transfer
	pay buy purchase order checkout subscribe unsubscribe donate
	install uninstall upgrade update authorize authorise authenticate allow grant approve accept agree confirm sign
	close quit exit kill terminate shutdown reboot restart suspend logout
	löschen entfernen verwerfen papierkorb leeren überschreiben ersetzen zurücksetzen formatieren senden absenden abschicken veröffentlichen
	teilen überweisen bezahlen zahlen kaufen bestellen installieren deinstallieren erlauben zulassen bestätigen schließen beenden
	ausschalten herunterfahren neustart abmelden
	supprimer effacer corbeille vider écraser remplacer envoyer publier partager payer acheter commander installer désinstaller
	autoriser confirmer fermer quitter éteindre redémarrer
	eliminar borrar papelera vaciar descartar reemplazar enviar publicar compartir pagar comprar instalar desinstalar permitir
	confirmar cerrar salir apagar reiniciar`)

var riskyPhrases = []string{"don't save", "without saving", "check out", "log out", "shut down", "power off", "nicht speichern"}

// harmless are whole names that have such a word in another sense: those of a menu, and of a browser's arrow.
var harmless = []string{"format", "forward"}

// saysPaste reports whether a control's name is that of pasting.
func saysPaste(name string) bool {
	return slices.ContainsFunc([]string{"paste", "einfügen", "coller", "pegar"}, func(word string) bool { return strings.Contains(ui.Fold(name), word) })
}

// riskyWord returns the word by which a control's name says delete, send, pay, install or the like, or "".
func riskyWord(name string) string {
	folded := ui.Fold(name)
	if i := slices.IndexFunc(riskyPhrases, func(phrase string) bool { return strings.Contains(folded, phrase) }); i >= 0 {
		return riskyPhrases[i]
	}
	for word := range strings.FieldsFuncSeq(folded, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if slices.Contains(riskyWords, word) && !slices.Contains(harmless, folded) {
			return word
		}
	}
	return ""
}
