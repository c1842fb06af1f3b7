"""The English words that the tokenizer's rules name. Lower case unless case matters."""


def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Abbreviations that lead into what follows, so that no sentence ends with them.
LEADING_ABBREVIATIONS = _listed("""
    mr mrs ms messrs mme mlle dr drs prof rev fr hon pres gov govs sen sens rep reps amb
    gen lt col maj capt cpt cmdr adm brig sgt cpl pvt supt insp det atty asst mt mts
    v vs cf viz e.g i.e eg ie approx esp incl attn subsp
""")

# Abbreviations that may also end a sentence.
ABBREVIATIONS = _listed("""
    etc ect al jr sr esq inc corp co ltd bros dept univ assn govt intl natl mfg
    st ste ave blvd rd hwy apt ft sq lb lbs oz tsp tbsp hr hrs yr yrs mins pp vols eds ibid
    jan feb apr jun jul aug sep sept oct nov dec tue tues thu thur thurs fri
    ariz calif colo conn fla kan ky md mich minn mont neb nev okla tenn tex va vt wis wyo
    ph.d ed.d m.sc b.sc d.phil ps tel misc avg spp
""")

# These are ordinary words in lower case.
CAPITALIZED_ABBREVIATIONS = _listed("Mon Wed Mar Ala Ark Ga Ill La Mass Mo Ore Pa Wash")

# Abbreviations only when a number follows: `No. 5`, but `I said no.`
NUMBER_ABBREVIATIONS = _listed("""
    no nos fig figs vol ch chap sec art para eq op ext est ca pt pg ref ver max min
    tab tbl sect secs chs eqn eqs eqns thm
""")

# After an abbreviation, one of these shows that a new sentence has begun.
SENTENCE_OPENERS = _listed("""
    A An The This That These Those There Here I He She It We You They His Her Its My Our Your Their
    And But Or So Yet However Also Then Thus Now Today Later Meanwhile Although Though Because
    If When While Since After Before During As At By For From In On To With Despite According
    What Which Who Why How Where Is Are Was Were Do Does Did Can Please Thanks Thank Let
    All Any Both Each Many Most Some Such Other Another One No Not
""")

# No sentence or heading ends with one of these.
NEVER_LAST = _listed("the a an of and or but nor its their your our my than whose")

# Few do with one of these.
FUNCTION_WORDS = NEVER_LAST | _listed("""
    to in on at by for from with into as before after between about that which who when if because
    is are was were has have had be been will would could should his her this he she they we
""")

# A hyphen after one of these prefixes, or before one of these suffixes, stays inside the word.
PREFIXES = _listed("""
    e x agro ante anti arch bi bio co counter cross cyber de eco electro ex extra geo hyper infra
    inter intra macro mega meta micro mid mini mis multi neo neuro non over pan para post pre pro
    proto pseudo psycho quasi re semi socio sub super trans tri ultra un uni vice
""")
SUFFIXES = _listed("esque ette fold ish ism ist less wise")

# Split from a number that they follow: `10am`, `5km`.
UNITS = _listed("""
    am pm k m mm cm km ft in mi mph kg g mg lb lbs oz ml kb mb gb tb hz mhz ghz bn million billion
    sec min mins minutes h hr hrs hour hours day days week weeks month months yr yrs year years
""")

# Two or three words written as one, with no apostrophe to show where they part.
FUSED_WORDS = _listed("""
    can|not gon|na wan|na got|ta out|ta lem|me gim|me du|n|no 't|is 't|was y'|all
    do|nt does|nt did|nt is|nt are|nt was|nt were|nt has|nt have|nt had|nt ai|nt ca|nt wo|nt
    could|nt should|nt would|nt i|m i|ve you|re you|ve they|re they|ve that|s what|s there|s
""")

# Words that begin with an apostrophe, which is otherwise a quotation mark.
ELISIONS = _listed("s m d re ve ll em til tis twas cause")

# Endings of the host and file names that stay whole.
NAME_ENDINGS = _listed("""
    com org net edu gov mil int info biz io uk ca au nz de fr ru
    htm html php asp pdf doc docx xls xlsx ppt txt csv xml jpg jpeg gif png mp3 zip exe js py
""")
