# yaml-language-server: $schema=../../docs/ontology.schema.json
# Addresses and other ways to reach an organisation. Works as it is, and better after `knowitall train`.
lists:
  city: {file: lists/cities.txt, words: [New York, NYC]}
  large_city: {file: lists/large-cities.txt, words: [New York, NYC]}
  any_town: {file: lists/towns.txt, words: [New York]}
  region:
    file: lists/regions.txt
    words: [Cheshire, Cornwall, Middlesex, Berkshire, Bedfordshire, Dorset, Wiltshire, Northumberland, Shropshire,
            Yorkshire, North Yorkshire, South Yorkshire, West Yorkshire, West Midlands, Merseyside, Durham,
            East Yorkshire, Greater Manchester, Tyne and Wear, Tyne & Wear, Sussex, Herefordshire, Rutland, Isle of Wight, Avon,
            Québec, Newfoundland, Puerto Rico, Beds, Berks, Bucks, Cambs, Glos, Hants, Herts, Lancs, Leics, Lincs,
            Middx, Northants, Notts, Oxon, Staffs, Warks, Wilts, Worcs, Yorks, Ariz, Calif, Colo, Conn, Fla, Mich,
            Minn, Neb, Nev, Okla, Tenn, Wis, Wyo, Ont, Qld]
  region_code: {file: lists/region-codes.txt, case_sensitive: true}
  country: {file: lists/countries.txt, words: [USA, U.S.A., UK, England, Scotland, Wales, United States of America]}
  given: {file: lists/given-names.txt}
  way: [
    street, st, avenue, ave, av, road, rd, boulevard, blvd, drive, dr, lane, ln, way, court, ct, circle, cir,
    place, pl, plaza, parkway, pkwy, highway, hwy, freeway, fwy, expressway, terrace, trail, square, sq, pike,
    turnpike, route, loop, crescent, close, row, broadway, parade, gardens, grove, walk, quay, wharf,
    mall, hill, park, green, mews, gate, alley, path, run, crossing, point, esplanade, center, centre, estate,
    wall, bridge, market, yard, view, rise, approach, causeway, embankment, commons, pass, bend, cove, ridge, ter,
    trl, pky, expy, cres]
  leading_way: [
    rue, avenue, av, avda, avenida, boulevard, bd, quai, chemin, allée, place, via, viale, corso, piazza, calle,
    carrer, paseo, plaza, rua, jalan, jl, ul]
  unit: [suite, ste, unit, units, floor, fl, level, room, rm, building, bldg, apt, office, lvl, mailstop]
  building: [house, building, bldg, hall, center, centre, plaza, tower, court, park, works, estate, mill, courthouse]
  compass: [n, s, e, w, ne, nw, se, sw, north, south, east, west]
  company: [inc, llc, ltd, limited, corp, corporation, company, co, plc, llp, gmbh, ab, ag, bv, sa, sas, pty, kk, university, group, association]
  day: [monday, tuesday, wednesday, thursday, friday, saturday, sunday, mon, tue, tues, wed, thu, thurs, fri, sat, sun]
  role: [director, manager, president, coordinator, assistant, officer, secretary, owner, ceo, chair, dean]
patterns:
  zip: >-
    /\d{5}/ (~"-" ~/\d{4}/)?
    | <initial> ~/\d/ ~<initial> "-"? /\d/ ~<initial> ~/\d/
    | /[A-Z]{1,2}/ ~/\d\d?/ (~<initial>)? /\d/ ~/[A-Z]{2}/ | /[A-Z]{1,2}/ ~/\d{2,3}/ ~/[A-Z]{2}/ $
  # Where the code stands before the town.
  leading_zip: >-
    (/[A-Z]{1,2}/ ~"-")? (/\d{4,5}/ | /\d{3}/ !^ /\d\d/ | /\d{4}/ !^ /[A-Z]{2}/ | /\d{2,4}/ ~"-" ~/\d{3}/)
  other_zip: /\d{4,6}/ | /\d{3}/ (~"-")? !^ /\d{3,4}/
  state: (@region&<cap> | @region_code | /[BDN]/ ~"." ~/[CYJ]/ (~".")? | /A[AEP]/)
  town_word: <cap>&!@way&!@unit&!@region_code
  town: >-
    (/St|Saint/ "."? !^)? @town_word (("." | "-" | "-"? (upon | on | under | am | sur | de | del | la) "-"?)? !^ @town_word){0,2}
    (!^ /Hill|Park|Grove|Point|Green|View|Ridge|Cove|Bend|Pass|Bridge/)?
  known_town: "@any_town&!<lower>"
  within: >-
    (@unit "."? "#"? | "#") (<number> (~<initial>)? | <initial> | /[A-Z]{1,2}/ ~<number>) ((~"-" | "&") <number>)?
    | (<number> ~<word> | first | second | third | fourth | fifth | sixth | ground | top) (floor | fl)
  box: ((psc | cmr | unit) <number> ","? | p "."? o "."? | po | post office)? box <number> (~"-" ~<number>)?
  highway: <number> !^ (@compass "."?)? (/I|IH|US|SR|FM|CR/ | @way | (state | county) @way) "-"? !^ <number>
  named_road: (<title>&!@company !^){1,3} /Street|Road|Avenue|Lane|Drive|Boulevard|Way/
  premises: (the)? (<cap>&!@company !^){1,4} @building&<cap>
  part: (@within | @road | @highway | @foreign_road | @box | @named_road | @premises)
  between: ("," | "|" | "•" | "·" | "-" | ".")?
  road: >-
    ((/No|Nº/ "."?)? <number> (~("-" | "/") ~<number> | (~"-")? ~<initial>)? | /One|Two|Three/) !^
    ((<cap> (~("'" | "-") ~<word>)? "."? | <number> ~/(?i)st|nd|rd|th/ | of | the) !^){1,4} @way (~".")?
    (!^ @compass&<cap> (~".")? | ","? /[NS]/ ~"." ~/[EW]/ (~".")?)?
  house: /\d{1,4}/ (~<initial> | ~("-" | "/") ~<number>)?
  foreign_road: >-
    (<cap>&!@company !^){0,2} /(?i)\pL*(stra(ss|ß)e|str|weg|platz|allee|gasse|straat|laan|plein|gatan|vägen|vej|gade|veien|katu)/ "."? !^ @house
    | @leading_way&<cap> "."? (!^ <word>){1,5} ","? !^ @house
    | @house ","? !^ @leading_way "."? (!^ (<word> | "'" | "-")){0,4} !^ <cap>
  street: (@within ","?)? (@road | @highway | @foreign_road) (@between (@within | @box)){0,2} | @box
  last_line: >-
    @town ","? (@state "."? ","?)? (@country ","?)? @zip | @town ","? @state ","? @other_zip | @leading_zip !^ (@any_town | <title>{1,2} $)
    | @known_town ","? (@other_zip | @country)
  phone_label: (phone | tel | telephone | ph | call us? at? | toll "-"? free | office | main | mobile | cell | voice | p | t)
  fax_label: (fax | facsimile | f | telefax) (number | no | us | to | at | line){0,2} ("(" <word> ")")?
  fax_mark: '!^ ("-"? fax $ | "(" (fax | f) ")")'
  marks: ("." | ":" | "#" | "-" | ")"){0,2}
  time: <number> (":" <number>)? (am | pm | (a | p) "." m "."?)
classes:
  Contact:
    max_gap: 12
    max_skips: 0
    require:
      - name: parts of the address in order
        order: >-
          ($org | $per | $func | $tel | $fax | $email | $hours)* $street{0,2}
          ($city{0,2} ($state? $zipcode? | $zipcode $state) | $zipcode $city $state?
           | $city{0,2} $state? $country $zipcode)
          $country? ($tel | $fax | $email | $hours)*
    evidence:
      - {name: a whole address, order: "... $street ($city+ $state? $country? $zipcode | $zipcode $city) ...", precision: 0.8}
      - {name: its own person, closest: per, precision: 0.55, recall: 0.98}
      - {name: a row of a table, inside: tr, repeats: 3, lines: [2, 8], precision: 0.7}
      - {name: numbers before the address, order: "... ($tel | $fax | $email) ... $street ...", precision: 0.2}
    attributes:
      tel:
        type: phone
        cardinality: 0..3
        engagement: 0.5
        prior: 0.1
        max_tokens: 20
        require:
          - &no_option {name: not in a list of options, unless: {inside: select}}
        evidence:
          - {name: like a number, typed: true, precision: 0.6, recall: 0.9}
          - {name: with an extension, pattern: '<any>{1,8} ","? (ext | x | extension) "."? <number>', regex: '[+(]?\d[\d ().-]{6,16},? ?[a-zA-Z]+\.? ?\d+', precision: 0.7}
          - {name: spelt with letters, regex: '(?:1[-. ])?\(?8\d\d\)?[-. ](?:[\dA-Z]+[-.]){0,2}[A-Z]{3,7}(?:-[A-Z\d]+)?', precision: 0.6}
          - {name: the classifier, classifier: true, precision: 0.9, recall: 0.85}
          - {name: a tel link, link: tel, precision: 0.8}
          - {name: in markup, markup: "*.telephone", precision: 0.8}
          - {name: labelled, follows: "(@phone_label | contact) (number | no)? @marks", unless: {precedes: "@fax_mark"}, precision: 0.4, propose: false}
          - {name: after words that ask for a call, follows: '(call | phone | contact | dial) (!^ <word>){1,5} ":"?', precision: 0.3, propose: false}
          - {name: a company's number, follows: '(abn | acn | vat | isbn | registration | reg | company | charity | licence | license) "."? (number | no)? @marks', precision: 0.005}
          - {name: a valid number, axiom: 'find("^\\+", value) or find("^0\\d{9,10}$", value)', precision: 0.4}
          - {name: after another number, follows: '/\d{3,6}/ (or | "/")', precision: 0.3, propose: false}
          - {name: like a date, regex: '\d\d?[./-]\d\d?[./-]\d{4}|\d{4}-\d\d-\d\d', precision: 0.001, propose: false}
          - {name: ten digits, regex: '\D*1?(?:\D*\d){10}', precision: 0.2, propose: false}
          - {name: labelled as a fax, follows: "@fax_label @marks", precision: 0.001}
          - {name: marked as a fax, precedes: "@fax_mark", precision: 0.005}
          - {name: labelled elsewhere, elsewhere: {follows: "@phone_label @marks"}, precision: 0.3}
          - {name: a fax elsewhere, elsewhere: {follows: "@fax_label @marks"}, precision: 0.01}
          - {name: in groups as numbers are, regex: '[+(0].*|(?:1\D)?\d{3}\D+\d{3}\D\d{4}.*', precision: 0.3, propose: false}
          - {name: like a zip code or years, regex: '\d{5}-\d{4}|(?:19|20)\d\d ?[-–] ?(?:19|20)\d\d', precision: 0.001}
      fax:
        type: phone
        engagement: 0.5
        prior: 0.05
        max_tokens: 20
        evidence:
          - {name: labelled, typed: true, follows: "@fax_label @marks", precision: 0.95}
          - {name: like a number, typed: true, precision: 0.06}
          - {name: labelled as a phone, follows: "@phone_label @marks", unless: {precedes: "@fax_mark"}, precision: 0.005}
          - {name: labelled elsewhere, elsewhere: {follows: "@fax_label @marks"}, precision: 0.3}
          - {name: the label is another number's, follows: <number> @fax_mark, precision: 0.002}
          - {name: marked, typed: true, precedes: "@fax_mark", precision: 0.9}
          - {name: some way after the word, typed: true, follows: "fax !<number>{1,6}", precision: 0.2}
          - {name: in a column of faxes, header: fax, precision: 0.8}
          - {name: the classifier, classifier: true, precision: 0.9, recall: 0.8}
          - {name: in markup, markup: "*.faxNumber", precision: 0.9}
      email:
        type: email
        learn: false  # An address is known by its form, so labels that leave some out could only do harm.
        cardinality: 0..2
        engagement: 0.5
        prior: 0.1
        evidence:
          - {name: like an address, typed: true, precision: 0.9}
          - {name: a mailto link, link: mailto, precision: 0.7}
          - {name: in markup, markup: "*.email", precision: 0.8}
          - {name: a placeholder, regex: '(?i).*@(?:domain|yourdomain|email)\.com', precision: 0.01}
      street:
        cardinality: 0..2
        engagement: 0.5
        prior: 0.05
        max_tokens: 25
        max_lines: 3
        evidence:
          - {name: like a street, pattern: "@street", precision: 0.4, recall: 0.75}
          - {name: a number and words before a town, pattern: '<number> (!^ (<cap> | "." | "#" | <number> (~<word>)?)){1,8}', follows: '% | <punct>', precedes: '("," | ^) @last_line', precision: 0.3}
          - {name: a line with a number above a town, whole: line, contains: <number>, length: [2, 10], precedes: '","? @last_line', precision: 0.3}
          - {name: holds a phone number, contains: '/\d{3}/ <punct>? /\d{3}/ <punct>? /\d{4}/ | tel | phone | telephone | fax | facsimile | "©" | "@"', precision: 0.002, propose: false}
          - {name: ends with a zip code, regex: '.*\pL[ ,]+[A-Z]{2},? \d{5}(?:-\d{4})?|.* [A-Z]{1,2}\d\d? \d[A-Z]{2}', precision: 0.002, propose: false}
          - {name: begins with its number, regex: '(?i)(?:\d|p\.? ?o\b).*', precision: 0.08, propose: false}
          - {name: a line between a name and a town, whole: line, length: [2, 6], precedes: '","? @town ","? (@state ","?)? @zip', precision: 0.07}
          - {name: a named road, pattern: '<title>&!@way{1,3} !^ /Street|Road|Avenue|Lane|Drive|Boulevard/', unless: {follows: '<number> | <cap>'}, precision: 0.06}
          - {name: the whole of an address's first line, pattern: "@street", precedes: '<punct>{0,2} @last_line', precision: 0.15}
          - name: all the parts above a town
            pattern: "@part (@between @part){0,4}"
            precedes: '<punct>{0,2} @last_line'
            unless: {follows: '(@part | @unit | <number>) @between | <cap> !^ !%'}
            precision: 0.35
          - name: a number and a name before a known town
            pattern: '<number> (~"-" ~<initial>)? (!^ <title>){1,4}'
            precedes: '!^ @city ","? @state ","? @zip'
            precision: 0.5
          - {name: holds a company, contains: "@company&<cap>", precision: 0.005}
          - {name: opens with a label, contains: '^ (registered | head | postal | mailing) (office | address)', precision: 0.005}
          - {name: a building and its street, pattern: '% (<cap> | "''" s){1,3} @building ","? @street', precision: 0.3}
          - {name: two lines above a town, pattern: "^ <any> (!^ <any>){0,8} ^ <any> (!^ <any>){0,8} $", contains: "@street", precedes: "@last_line", precision: 0.06}
          - {name: right before the last line, precedes: '<punct>{0,2} @last_line', precision: 0.2, propose: false}
          - {name: on several lines, contains: <any> ^ <any>, precision: 0.03, propose: false}
          - {name: holds a street, contains: "@street", precision: 0.07, propose: false}
          - {name: the classifier, classifier: true, precision: 0.85, recall: 0.8}
          - {name: in markup, markup: "*.streetAddress", precision: 0.9}
          - {name: before a town, precedes: '<punct>{0,2} (@town (","? @town)? ","? (@state | @zip) | @leading_zip !^ <cap>)', precision: 0.25, recall: 0.75, propose: false}
          - {name: starts a line, follows: ^, precision: 0.07, propose: false}
          - {name: cut off at the start, follows: '(@within | @road | @box | box | @unit | (@within | @box) <title>{1,3}) ","?', precision: 0.003}
          - {name: a unit in a building, pattern: '@within ","? <title>{1,3} ","? @street', precision: 0.3}
          - {name: a box and its street, pattern: '@box ","? @road', precision: 0.3}
          - {name: cut off at the end, precedes: '"."? @between (@within | @box | @way | @compass&<upper>)', precision: 0.003}
      city:
        learn: false  # Labels seldom agree on the towns and states that stand outside an address.
        cardinality: 0..2
        engagement: 0.5
        prior: 0.05
        max_tokens: 6
        require: [*no_option]
        evidence:
          - {name: a known city, pattern: "@city", regex: '\p{Lu}.*', precision: 0.15, recall: 0.75}
          - {name: a known town, pattern: "@any_town", regex: '\p{Lu}.*', precision: 0.08, recall: 0.85}
          - {name: a known town with its state or country, pattern: "@any_town", regex: '\p{Lu}.*', precedes: '<punct>? (@state | @country)', precision: 0.5}
          - {name: before a country, pattern: "@town", precedes: '"," @country', precision: 0.25, group: before}
          - {name: after a zip code, pattern: "@town", follows: '(^ | ",") @leading_zip !^', precedes: '$ | ","', precision: 0.25}
          - {name: after another town, follows: '@known_town ("," @state)? (<punct> | and | ^)', precision: 0.15, propose: false}
          - {name: before another town, precedes: '("," @state)? (<punct> | and | $) @known_town (<punct> | and | $)', precision: 0.15, propose: false}
          - {name: after a given name, follows: "@given&<title> !^", precision: 0.01}
          - {name: also a given name, pattern: "@given", unless: {pattern: "@large_city"}, precision: 0.025}
          - {name: also a country, pattern: "@country", precision: 0.01}
          - {name: names an office, precedes: '!^ (office | branch | showroom | store | location | area | headquarters)', precision: 0.2, propose: false}
          - {name: before a state and a zip code, pattern: "@town", precedes: '","? @state "."? ","? @zip', precision: 0.6, group: before}
          - {name: before a state, pattern: "@town", precedes: '"," @state', precision: 0.3, group: before}
          - {name: before a zip code, pattern: "@town", precedes: '","? @zip', precision: 0.15, group: before}
          - {name: after a street, follows: '@street <punct>{0,2}', precision: 0.3, propose: false}
          - {name: between a street and the rest, pattern: "@town", follows: '@street <punct>{0,2}', precedes: '<punct>? (@state | @zip | @country)', precision: 0.3}
          - {name: a known town before a code, pattern: "@known_town", precedes: '<punct>? (@state "."? ","?)? (@zip | @other_zip)', precision: 0.3}
          - {name: a town after a word of place, pattern: "@known_town", follows: '(in | near | around | serving | throughout | downtown | greater | across) the?', unless: {precedes: '!^ <cap>'}, precision: 0.2}
          - {name: in the title, axiom: "contains(title, value)", precision: 0.1}
          - {name: part of a name, precedes: '!^ /County|Street|St|Road|Rd|Avenue|Ave|Drive|University|College|School|Inc|Ltd/', precision: 0.01}
          - {name: the classifier, classifier: true, precision: 0.85, recall: 0.75}
          - {name: in markup, markup: "*.addressLocality", precision: 0.9}
          - {name: a place to spaCy, entity: GPE, precision: 0.08}
          - {name: said again, axiom: mentions > 1, precision: 0.06}
          - {name: in an address elsewhere, elsewhere: {precedes: '","? (@state | @zip)'}, precision: 0.4}
          - {name: before a state with no comma, pattern: "<title>{1,2}", precedes: "!^ @state", precision: 0.08}
          - {name: after "in", follows: in | near | serving, precision: 0.1, propose: false}
          - {name: a street's name and a city, pattern: '<cap>{1,3} @city', follows: <number> !^, unless: {pattern: "@any_town"}, precision: 0.002}
          - {name: a military post office, pattern: '/[AFD]PO/', precedes: '","? /A[AEP]/', precision: 0.9}
          - {name: holds a state, contains: <any> @state, precision: 0.01}
          - {name: also a state, pattern: "@state", precision: 0.02}
          - {name: a common word, pattern: <common>, unless: {pattern: "@large_city"}, precision: 0.02}
          - {name: a large city, pattern: "@large_city", precision: 0.15, propose: false}
          - {name: a link by itself, fills: "a[href]", precision: 0.02}
          - {name: cut off at the start, follows: <cap>&!@way&!@compass, unless: {follows: "%"}, precision: 0.01}
          - {name: cut off at the end, precedes: '<cap>&!@region&!@region_code | (upon | del) <cap>', unless: {precedes: "% | @zip | @country"}, precision: 0.01}
          - {name: on a line with no other words, whole: line, precision: 0.05, propose: false}
      state:
        learn: false
        engagement: 0.5
        prior: 0.05
        max_tokens: 6
        require: [*no_option]
        evidence:
          - {name: a state's name, pattern: "@region&<cap>", precision: 0.25, group: form}
          - {name: a state's code, pattern: '@region_code | /[BDN]/ ~"." ~/[CYJ]/', precision: 0.1, group: form}
          - {name: a military region, pattern: '/A[AEP]/', follows: '/[AFD]PO/ ","?', precision: 0.5, group: form}
          - {name: a code in other letters, pattern: '/[A-Z][a-z]/', follows: '<cap> ","?', precedes: '"."? /\d{5}/', precision: 0.3, group: form}
          - {name: a county, pattern: '<title> !^ /County/ | /County|Co/ "."? !^ @region', precision: 0.08, group: form}
          - {name: between a town and its code, pattern: '<title>{1,2}', follows: '@street <punct>? @known_town ("," | ^)', precedes: '<punct>? (@zip | @other_zip | @country)', precision: 0.2}
          - {name: a code after a known town, pattern: "@region_code", follows: '@known_town ","? !^', precision: 0.3}
          - {name: before a zip code, precedes: '"."? ","? @zip', precision: 0.6, propose: false}
          - {name: after a town, follows: '<cap> ","', precision: 0.2, propose: false}
          - {name: after a known city, follows: '@city ","?', precision: 0.2, propose: false}
          - {name: the classifier, classifier: true, precision: 0.9, recall: 0.8}
          - {name: in markup, markup: "*.addressRegion", precision: 0.9}
          - {name: before a state, precedes: '","? @state', unless: {precedes: "%"}, precision: 0.003}
          - {name: in an address elsewhere, elsewhere: {precedes: '","? @zip'}, precision: 0.2}
          - {name: among other states, follows: "@state <punct>?", precedes: "<punct>? @state", precision: 0.02, propose: false}
          - {name: after a known town, follows: '@known_town ","? !^', precision: 0.2, propose: false}
          - {name: part of a zip code, precedes: ~<number>, precision: 0.003}
          - {name: after a zip code, follows: "@zip", precision: 0.3, propose: false}
          - {name: a name after a known town, pattern: "@region&<cap>", follows: '@known_town <punct>?', precision: 0.3}
          - {name: a name after a word of place, pattern: "@region&<cap>", follows: in | across | throughout | serving | and | <punct>, unless: {precedes: '!^ <cap>'}, precision: 0.15}
          - {name: part of a longer name, precedes: <cap>, unless: {precedes: '% | @zip | @country | @phone_label'}, precision: 0.015}
      zipcode:
        engagement: 0.5
        prior: 0.05
        max_tokens: 8
        evidence:
          - {name: like a zip code, pattern: "@zip", precision: 0.2, recall: 0.8}
          - {name: after a state, follows: '@state "."? ","?', precision: 0.7, recall: 0.65, propose: false}
          - {name: another code after a state, pattern: "@other_zip", follows: '<cap> ","? @state ","?', precedes: '$ | "," | "." | @country', precision: 0.6}
          - {name: another code after a town, pattern: "@other_zip", follows: '(@known_town | @country) <punct>?', precedes: '$ | "," | @country', precision: 0.4}
          - {name: before a town, pattern: "@leading_zip", follows: ^ | <punct> | @street, precedes: "!^ @known_town ($ | <punct> | @country | cedex)", precision: 0.6}
          - {name: opens a line before a country, pattern: "@leading_zip", follows: '^ | ","', precedes: '!^ @town <punct>? @country', precision: 0.6}
          - {name: after a country, pattern: "@zip", follows: '@country <punct>?', precision: 0.6}
          - {name: labelled, pattern: "@zip | @other_zip", follows: '((zip | post | postal) code | postcode | zip | c "." p) @marks', precision: 0.5}
          - {name: soon after a street, follows: "@street <any>{0,8}", precision: 0.3, propose: false}
          - {name: before a country, precedes: "<any>{0,3} @country", precision: 0.2, propose: false}
          - {name: a year, regex: '(?:19[5-9]|20[0-3])\d', precision: 0.01}
          - {name: with letters, regex: '[A-Z].*', precision: 0.7, propose: false}
          - {name: the classifier, classifier: true, precision: 0.95, recall: 0.9}
          - {name: in markup, markup: "*.postalCode", precision: 0.9}
          - {name: cut off, precedes: '~"-" ~<number>', precision: 0.001}
      country:
        engagement: 0.5
        prior: 0.05
        max_tokens: 8
        require: [*no_option]
        evidence:
          - {name: a known country, pattern: "@country&!<lower>", precision: 0.2, recall: 0.9}
          - {name: ends an address, follows: '(@zip | @state) <punct>?', precision: 0.6, propose: false}
          - {name: in markup, markup: "*.addressCountry", precision: 0.9}
      org:
        engagement: 0.5
        prior: 0.05
        max_tokens: 12
        evidence:
          - {name: like a company, pattern: '(<cap> "&"?){1,4} ","? @company&<cap>', precision: 0.4}
          - name: above a street
            whole: line
            length: [1, 6]
            precedes: "@street"
            unless: {contains: contact | address | location | us}
            precision: 0.4
          - {name: the classifier, classifier: true, precision: 0.8, recall: 0.5}
          - {name: in markup, markup: [Organization.name, LocalBusiness.name], precision: 0.8}
          - {name: in the title, axiom: "contains(title, value)", precision: 0.15}
          - {name: in the URL, axiom: "contains(url, value)", precision: 0.15}
          - {name: cut off at the start, follows: <cap>, unless: {follows: "%"}, precision: 0.005}
      per:
        engagement: 0.5
        prior: 0.05
        max_tokens: 8
        evidence:
          - {name: like a name, pattern: '@given&<title> (<initial> "."?)? <title>&!@way', precision: 0.2}
          - {name: only common words, unless: {contains: <word>&!<common>}, precision: 0.01}
          - {name: a known city, pattern: "@city | @region", precision: 0.002}
          - {name: a whole line, whole: line, precision: 0.12, propose: false}
          - {name: before a role, precedes: '","? <cap>{0,3} @role', precision: 0.4, propose: false}
          - {name: before an address, precedes: '<any>{0,10} "@"', precision: 0.12, propose: false}
          - {name: in markup, markup: Person.name, precision: 0.6}
      func:
        engagement: 0.6
        prior: 0.05
        max_tokens: 10
        evidence:
          - {name: names a role, whole: run, contains: "@role", length: [1, 6], precision: 0.5}
          - {name: after a name, follows: '@given <cap>{1,2} ","?', precision: 0.3, propose: false}
      hours:
        engagement: 0.5
        prior: 0.05
        cardinality: 0..3
        max_lines: 2
        evidence:
          - name: days and times
            pattern: '@day "."? (<any> @day "."?)? <punct>? from? (@time | <number> (":" <number>)?) <any> @time'
            precision: 0.7
            group: form
          - name: a line of days and times
            pattern: '(@day | @time) (!^ <any>){3,30} $'
            follows: ^ | ":"
            contains: '@day <any>{0,12} @time | @time <any>{0,12} @day'
            precision: 0.85
            group: form
          - {name: in markup, markup: "*.openingHours", precision: 0.9}
