"""Words for protected traits, in the languages of the shipped letters. A net, not a proof."""

import re
from collections.abc import Iterable

from xai_desktop.lending.folding import search_words

# Without accents, in lower case. Each stands as whole words, so “mortgage” holds no “age”.
_TRAITS = {
    "en": r"age|aged|too (old|young)|elderly|\d+ years? old|date of birth|sex|sexual\w*|gender\w*|"
    r"wom[ae]n|(fe)?males?|is an? (man|girl)|gay|lesbian|homosexual\w*|transgender|pregnan\w+|"
    r"maternity|marital|(un)?married|marriage|divorced?|widow(ed|er)?|(is|are|being) single|"
    r"single (mother|father|parent|man)|race|racial|skin colou?r|(is|are) (black|white|asian)|"
    r"hispanic|latin[oa]|african|ethnic\w*|national origin|country of (origin|birth)|nationality|"
    r"foreigners?|foreign born|born abroad|im?migrants?|refugees?|accent|religio\w+|muslims?|"
    r"jew(s|ish)?|christians?|catholics?|hindus?|disabled|disabilit(y|ies)|handicap\w*|"
    r"public assistance|on welfare|food stamps",
    "es": r"edad|(demasiado|muy) (mayor|joven|viej[oa])|ancian[oa]s?|sexo|genero|mujer(es)?|"
    r"(es|ser) hombre|embaraz\w+|maternidad|estado civil|casad[oa]s?|solter[oa]s?|"
    r"divorci(o|ad[oa]s?)|viud[oa]s?|raza|color de (la )?piel|etnia|etnic[oa]s?|origen nacional|"
    r"pais de origen|nacionalidad|(es|ser|son) extranjer[oa]s?|inmigrantes?|musulman\w*|"
    r"judi[oa]s?|gitan[oa]s?|discapaci\w+|asistencia publica",
    "de": r"(das|ihr|sein|hohe[sn]?|im|zum|vom|beim|wegen) alter|(des|ihres|seines) alters|"
    r"^alters?$|alter (ist|zu|de[rs] (antragsteller|kund)\w*)|lebensalter\w*|altersgr\w+|"
    r"zu (alt|jung)|\d+ jahre alt|geschlecht\w*|(eine|als|ist) frau|frauen|weiblich\w*|"
    r"mannlich\w*|schwanger\w*|familienstand\w*|(un)?verheiratet\w*|ledig|geschieden\w*|"
    r"verwitwet\w*|alleinerziehend\w*|rasse|hautfarbe|ethni(e|sch\w*)|herkunft(sland\w*)?|"
    r"staatsangehorigkeit|nationalitat|auslander\w*|migrationshintergrund|konfession|muslim\w+|"
    r"judisch\w*|(schwer)?behinder(t\w*|ung\w*)|sozialhilfe",
    "fr": r"agee?s?|trop (vieux|vieille|jeune)|sexe|sexuel\w*|femmes?|(est|etes) un homme|"
    r"enceinte|grossesse|maternite|situation (matrimoniale|de famille|familiale)|etat civil|"
    r"(est|etes|non|pas) mariee?s?|celibataires?|divorcee?s?|veu(f|ve)s?|couleur de (la )?peau|"
    r"ethnique\w*|(vos|ses) origines|origine etrangere|pays d origine|nationalite|"
    r"(est|etes) etranger\w*|immigre\w*|juifs?|juives?|aide sociale",
}
_THINGS = (
    r"(credit|accounts?|lines?|trade ?lines?|files?|history|loans?|debts?|property|house|home|"
    r"building|roof|vehicle|car|collateral|business|company|apprais\w+|valuation|documents?|"
    r"statements?|pay ?slips?|reports?|bien|logement|vehicule|voiture|comptes?|entreprise|"
    r"justificatifs?|vivienda|vehiculo|inmueble|cuentas?|empresa|\w*(konto|kontos|fahrzeugs?|"
    r"gebaudes?|immobilie|nachweise?|gutachtens?|unterlagen|abrechnung(en)?))"
)
_FILLERS = r"((the|your|an?|oldest|newest|average|open|l|la|le|el|su|votre|ihre[rs]) )*"
# The age of a thing, and the origin of money, are no traits.
_HARMLESS = re.compile(
    rf"\b((age|edad|alter) (of|de|du|des|del|der) {_FILLERS}{_THINGS}|{_THINGS} age|"
    rf"{_THINGS} ((is|are|was|est|sont|es|ist|sind) )?((over|more than) )?(too (old|young)|"
    r"\d+ years? old|trop (vieux|vieille|jeune)|(demasiado|muy) (joven|viej[oa])|zu (alt|jung)|"
    r"\d+ jahre alt)|herkunft (der|des) (mittel|gelde[rs]|eigen\w+|einkunfte))\b"
)
# Chinese has no spaces, so these may stand anywhere.
_UNSPACED = (
    "年龄|年纪|高龄|太老|太年轻|性别|女性|男性|妇女|怀孕|孕妇|产假|同性恋|婚姻|已婚|未婚|离婚|离异|"
    "丧偶|单身|单亲|种族|肤色|民族|国籍|外国人|外籍|移民|难民|宗教|穆斯林|残疾|残障|低保"
)
_TRAIT = re.compile(rf"\b({'|'.join(_TRAITS.values())})\b|{_UNSPACED}")


def plain_words(text: str) -> str:
    """In lower case, without accents or punctuation."""
    return " ".join(search_words(re.sub(r"(?<=[a-z])(?=[A-Z])|[_'’.:]", " ", text)))


def named_trait(text: str, prohibited: Iterable[str] = ()) -> str:
    """The words by which `text` names a protected trait, or one of the `prohibited` names."""
    words = plain_words(text)
    for name in prohibited:
        # One or two letters are a word in some language.
        if len(wanted := plain_words(name)) > 2 and f" {wanted} " in f" {words} ":
            return name
    found = _TRAIT.search(_HARMLESS.sub("·", words))
    return found[0] if found else ""
