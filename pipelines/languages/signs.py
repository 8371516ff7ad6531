"""What gives each language away: its script, its most common words, or its spelling."""

import re

# The first language of a script is the guess, unless the text has a letter that is given for a later one.
SCRIPTS = {
    "Han": {"zh": "", "ja": ""},
    "Hiragana": {"ja": ""},
    "Katakana": {"ja": ""},
    "Hangul": {"ko": ""},
    "Cyrillic": {"ru": "", "uk": "їєі", "sr": "ђћ", "mk": "ѓќѕ", "be": "ў", "kk": "әғқң"},
    "Arabic": {"ar": "", "fa": "پچژگکی", "ur": "ٹڈڑںے"},
    "Devanagari": {"hi": ""},
    "Greek": {"el": ""},
    "Hebrew": {"he": ""},
    "Thai": {"th": ""},
    "Bengali": {"bn": ""},
    "Gurmukhi": {"pa": ""},
    "Gujarati": {"gu": ""},
    "Tamil": {"ta": ""},
    "Telugu": {"te": ""},
    "Kannada": {"kn": ""},
    "Malayalam": {"ml": ""},
    "Sinhala": {"si": ""},
    "Myanmar": {"my": ""},
    "Khmer": {"km": ""},
    "Lao": {"lo": ""},
    "Georgian": {"ka": ""},
    "Armenian": {"hy": ""},
    "Ethiopic": {"am": ""},
}

# An elided word keeps its apostrophe, as in "l'homme".
COMMON_WORDS = {
    "en": """the of and to a in is was that it he she they we you i his her him its their them our your my me us for on
        with as at by from this these those there here be been are were am has have had do does did not no but or if so
        an will would can could should may might must who which what when where why how than then also about into out up
        over after before because while all some any each every other more most very just only one two new said says
        like get got go went make made see saw know think take took came come gave told left please thanks yes now
        cannot use used using many much such own same both between through without again never always something met meet
        man men woman people time day year way good well back down off love loves likes wants knows sees i' it' he' she'
        we' you' they' that' there' let' don' didn' doesn' isn' wasn' can' won'""",
    "de": """der die das den dem des ein eine einen einem einer eines und oder aber nicht ist sind war waren hat haben
        hatte wird werden wurde ich du er sie es wir ihr ihm ihn ihnen ihre ihren ihrem ihrer sein seine seinen seinem
        seiner mich mir dich dir sich uns mein meine mit von zu zum zur auf für aus bei nach über vor um im in an am vom
        auch noch nur schon sehr so wie was wer wo als dass daß wenn weil dann denn doch hier hin her man kein keine
        kann will also bin bist habe diese dieser jetzt heute nichts mehr sagte ging kam gab durch gegen ohne unter
        zwischen bis seit wieder immer alle alles etwas viel warum nein ja da dort muss soll können konnte wollte wurden
        geht kommt komm gibt sagt sah macht dein deine meinen unser euch gut ganz lange""",
    "fr": """le la les un une des du de et ou mais ne pas est sont était a ont avait été être je tu il elle on nous vous
        ils elles lui leur me moi se son sa ses mon ma mes votre ce cette ces qui que dans sur pour par avec sans chez à
        au aux en y plus très tout bien comme où suis fait dit leurs notre nos vos toi aussi alors après avant entre
        depuis quand encore rien ça cela peut va l' d' j' n' s' c' m' qu'""",
    "es": """el la los las un una de del al y o pero no es son era fue está están estaba ha han había hay yo tú él ella
        ellos ellas me te se le les lo su sus mi este esta eso esto que qué en a con sin por para como cuando donde
        porque más muy ya también todo sobre tiene dijo nos he hasta desde entre aquí ahora bien sí ser puede hace otro
        otra estos esa ese todos nada tenía tienen tengo eran fueron habían sido hizo dice quiere llegó después
        mucho usted nosotros según aunque ayer hoy unos unas estas""",
    "it": """il lo la i gli le un una uno di del della dei delle degli da dal dalla a al alla in nel nella su sul con
        per e o ma non è sono era ha hanno ho aveva stato io lui lei noi loro mi ti si ci suo sua suoi mio questo questa
        che chi come quando perché più molto anche se detto dopo prima tra ancora sempre tutto tutti cosa dove qui
        essere fatto può quello alle ai nei sulla l' d' c' un' dell' all' nell'""",
    "pt": """o a os as um uma de do da dos das em no na nos nas ao à e ou mas não é são era foi está estava tem há eu
        ele ela eles elas você me se lhe seu sua seus suas dele dela meu minha este esta isso que com sem por para pelo
        pela como quando porque mais muito já também disse pelos aos até depois sobre entre onde ainda agora aqui ser
        têm tinha pode esse essa isto tudo""",
    "nl": """de het een en of maar niet is zijn was waren heeft hebben had heb wordt werd ik je jij u hij zij ze we wij
        hem haar hun me mij mijn zich dit dat die deze van in op te aan met voor naar uit bij door over om ook nog al er
        dan als wat wie waar hoe geen zo wel nu kan zal zou zei ging tot tegen zonder want omdat toen hier daar veel
        meer heel goed iets niets moet wil komt gaat kwam hen ons""",
    "no": """og eller men ikke ikkje er var har hadde ble blir være jeg eg du han hun ho vi de dem ham henne hans hennes
        meg deg seg sin sitt den det dette en et ei ein i på til av for med fra om ved etter som at å så kan skal vil
        også hva hvor når nå noe noen mye ut opp sier sa her der kom gikk går fikk får bare alle ingen mot under over
        siden min din vår skulle kunne ville dei eit frå vere vart vert kva korleis noko nokon mykje sjølv berre
        seier hennar deira òg""",
    "da": """og eller men ikke er var har havde blev bliver være jeg du han hun vi de dem ham hende hans hendes mig dig
        sig sin sit den det dette der en et i på til af for med fra om ved efter som at så kan skal vil også hvad hvor
        når nu noget nogle meget ud op siger sagde her kom gik går fik får bare alle ingen mod under over siden min din
        skulle kunne ville""",
    "sv": """och eller men inte är var har hade blev blir vara jag du han hon vi de dem honom henne hans hennes mig dig
        sig sin sitt den det detta en ett i på till av för med från om vid efter som att så kan ska vill också vad när
        nu något mycket ut upp säger sa här där kom gick går fick får bara alla ingen mot under över sedan min din vår
        skulle kunde ville""",
    "pl": """i a w we z ze na do o od po za przez dla przy nie się jest są był była było być ma to ten ta tym tego że
        ale lub czy jak co który która które ja on ona oni go mu jego jej ją ich mnie mi już tylko bardzo tak może""",
    "cs": """a i v ve z ze na do o od po za pro při s k se si je jsou jsem byl byla bylo být není to ten že ale nebo jak
        co který která které já on ona ho mu jeho její jejich mě už jen také tak jako když aby by""",
    "ro": """și şi sau dar nu este sunt era fost a au am un o unui unei de la în din pe cu pentru prin că să se ce care
        el ea ei lui lor eu îl își mai foarte acest această când după fi""",
    "tr": """ve veya ama bir bu şu o ben sen biz onlar onu ona onun bana beni benim için ile gibi kadar sonra önce daha
        çok en da de ki mi mı ne değil var yok olan olarak oldu olduğunu her diye ise dedi""",
    "id": """yang dan atau tetapi tidak bukan adalah ada akan sudah telah saya aku kamu anda dia ia kami kita mereka ini
        itu di ke dari pada untuk dengan dalam oleh kepada karena bahwa juga bisa dapat sangat sebuah seorang""",
    "fi": """ja tai mutta ei on ovat oli olla ole ollut minä sinä hän me he se ne hänen häntä hänelle sen sitä tämä että
        joka jotka kun jos kuin niin myös vain nyt jo mitä kanssa mukaan jälkeen""",
    "hu": """a az egy és vagy de nem van volt lesz én ő ők ez azt ezt hogy aki ami amely is már még csak meg el ki mint
        ha mert nagyon után szerint kell neki""",
    "vi": """và của là có không được một những các này đó tôi bạn anh cô ấy họ chúng đã sẽ đang trong với cho để khi
        nhưng rất người ở từ về""",
}

# Of the other languages' words, those that English text has too: as words, in names, or in borrowed phrases.
ALSO_IN_ENGLISH = frozenset(
    """die den war hat bin mit um er im gab dir gut ganz lange des du de la le les un et est par pour sans ma mon son ce
    au aux en y va el los las del al o era ha hay yo lo mi con sin para como todo ya su il di da dal dei della degli
    per e non ho io lei ti si ci che chi ai prima come os dos das em na nos ao eu com nada van der von zu dem door dan
    hem hen hun u op wat nu tot want heel ham hans han var vi sit til av med ble opp af sig dig hon till ska vid att
    mig bare under min mod sedan ten ta w z v s k po co mu ja pro ve din pe cu ea fi care ben sen biz ki ada ia ini
    ole jo tai meg ami az volt mint cho ella elle anda ona kami kita dia mai l' d' m' s' c' n' à""".split()  # noqa: SIM905
)

# Of words that are in no list above.
ENGLISH_SPELLING = re.compile(r"^[a-z]{3,}(?:ed|ly|ness|ful)$|ght|ough|tch|^wh")
FOREIGN_SPELLING = re.compile(r"[^a-z']|[aijouvz]$|aa|ii|uu|kk|[cs]z|[hklrstv]j|ij|wy|^(?:dd|ll|ng)|[^a]dd$")
