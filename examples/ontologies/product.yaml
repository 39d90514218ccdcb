# yaml-language-server: $schema=../../docs/ontology.schema.json
# The one product that a shop's page is about. It needs no model.
patterns:
  part: ~(<word> | <number> | "-" | "." | "/" | "_")
  code: (<number> | <word> @part{0,4} ~<number>) @part{0,12}
  code_label: >-
    (sku | asin | ref | reference | réf | référence | referencia | referência | artikelnummer | artikelnr
    | artnr | varenummer | varenr | артикул | код | kód | kod | cod | codice | código | codigo | indeks
    | tuotenumero | cikkszám | 商品番号 | 商品コード | 商品编号 | 品番 | 상품번호 | 'מק"ט'
    | (item | product | article | art | stock | catalog | catalogue | cat | ad | post | listing | lot | style
       | web | internet | order | bestell | artikel | produkt) ("." | "-")? (number | no | nr | id | code | "#" | nummer)
    | (kód | kod | cod | codice | código | code | код | numer | numéro | número | קוד) (de | del | do | du)?
      (produktu | produs | prodotto | articolo | producto | produto | produit | article | товара | товару
       | zboží | tovaru | artículo | מוצר)
    | ürün kodu | objektnummer)
  price_label: >-
    price | now | only | preis | prix | precio | prezzo | preço | prijs | pris | hinta | ár | preț | pret | fiyat | cena
    | цена | ціна | τιμή | מחיר | السعر | قیمت | 価格 | 价格 | 售價 | 판매가 | harga | giá
  buy: >-
    add to (shopping | my)? (cart | basket | bag | trolley) | buy it? now | in den warenkorb | ajouter au panier
    | aggiungi al carrello | añadir (al carrito | a la cesta) | comprar | in winkelwagen | sepete ekle | köp | kosárba
    | do košíka | do košíku | do koszyka | adaugă în coș | купить | в корзину | купити | カートに入れる | 加入购物车
  tax: vat | tax | gst | mwst | ust | tva | iva | btw | dph | moms | mva | áfa | ндс | пдв | kdv
  before_tax: (ex | exc | excl | excluding | exkl | zzgl | without | ohne | bez | без | sin | senza | plus | "+") "."? @tax | netto | ht
  after_tax: (inc | incl | including | inkl | with | s | z | vč | včetně | vrátane | с | con) "."? (<number> "%")? @tax | brutto | ttc
  marks: ("." | ":" | "#" | "：" | "№" | "º" | "°" | no | nr){0,3}
classes:
  Product:
    per_page: one
    min_probability: 0.1
    require:
      - {name: more than a heading, values: [2, 100]}
    attributes:
      name:
        engagement: 1
        max_tokens: 60
        evidence:
          - {name: in markup, markup: [Product.name, ProductGroup.name], precision: 0.6, recall: 0.8}
          - {name: main heading, fills: h1, precision: 0.3, recall: 0.5}
          - name: another heading
            fills: h2, h3, [itemprop=name], [class*=title i], [class*=name i]
            length: [2, 40]
            precision: 0.012
          - {name: social title, markup: meta.og:title, precision: 0.1}
          - {name: in the title, axiom: "overlap(value, title) > 0.7", precision: 0.05, recall: 0.8}
          - {name: much of the title, axiom: "overlap(title, value) > 0.4", precision: 0.08, recall: 0.6}
          - {name: the shop's own name, axiom: 'contains(find("//([^/]+)", url), value)', precision: 0.0001}
          - {name: late on the page, axiom: position > 0.5, unless: {fills: h1}, precision: 0.005}
          - {name: a link, inside: "a[href]", precision: 0.003}
          - {name: the same on every page, site_wide: true, precision: 0.0001}
          - {name: heads a list of offers, listed: price, unless: {markup: Product.name, inside: h1}, precision: 0.000005}
      price:
        type: price
        max_tokens: 12
        max_lines: 3
        prior: 0.05
        require:
          - range: [0.001, 1e12]
        evidence:
          - name: offer in markup
            markup: [Product.offers.price, Product.offers.lowPrice, Product.offers.priceSpecification.price,
                     Product.offers.offers.price]
            precision: 0.8
            recall: 0.75
            group: markup
          - {name: other markup, markup: ["*.price", "*.lowPrice"], precision: 0.6, recall: 0.75, group: markup}
          - {name: first in markup, first: {markup: ["*.price", "*.lowPrice"]}, precision: 0.1, recall: 0.4}
          - name: meta tag
            markup: [meta.product:price:amount, meta.og:price:amount, meta.product:sale_price:amount,
                     meta.product:price, meta.og:price, meta.price, meta.schema:price]
            precision: 0.3
            recall: 0.5
          - name: in a script or an attribute
            source: >-
              (?i)(?:["'_](?:sale|final|current|product|unit)?_?price(?:value|amount)?\\?["']\s?:|data-(?:product-)?price(?:-amount)?=)\s?\\?["']?(\d+(?:\.\d+)?)[\\"',}]
            precision: 0.1
            propose: false
          - {name: printed, axiom: mentions > 0, precision: 0.06, recall: 0.985}
          - {name: with a currency, typed: true, precision: 0.1, recall: 0.7}
          - name: bare amount
            pattern: '% /R|N|K/? <number> (("." | ",")? <number>){0,2} %'
            hint: price|preis|prix|precio|prezzo|cena
            reach: 2
            precision: 0.06
          - name: an amount with a word for its currency
            pattern: '% <number> (("." | ",")? <number>){0,2} !^ <word> "."? (% | $)'
            hint: price|preis|prix|precio|prezzo|cena
            reach: 2
            unless: {typed: true}
            precision: 0.051
          - name: an amount before a note on tax
            pattern: '% <number> (("." | ",")? <number>){1,2}'
            precedes: '!^ "("? (@before_tax | @after_tax | each | ea | "/" | per)'
            hint: price|preis|prix|precio|prezzo|cena
            reach: 2
            precision: 0.1
          - name: a labelled amount
            pattern: <number> (("." | ",")? <number>){0,2}
            follows: '@price_label ":"'
            unless: {precedes: '("." | ",")? !^ <number>'}
            precision: 0.051
          - name: styled as a price
            hint: &price price|preis|prix|precio|prezzo|cena|pret|prijs|pris|fiyat
            precision: 0.15
            recall: 0.4
            propose: false
          - name: styled as the current price
            hint: (our|current|final|sale|special|main|new|now|actual|buy|deal|offer)[-_ ]*(price|box)|price[-_ ]*(current|final|sale|special|main|new|now|actual)
            precision: 0.15
            propose: false
          - {name: just below the heading, below: $name, reach: 140, precision: 0.17, recall: 0.4, propose: false}
          - {name: below the heading, below: $name, reach: 600, precision: 0.09, recall: 0.6, propose: false}
          - {name: just above the heading, above: $name, reach: 15, precision: 0.2}
          - name: first amount below the heading
            first: {below: $name, reach: 1000, typed: true, unless: {inside: "del, s, strike"}}
            precision: 0.12
          - name: first price below the heading
            first:
              below: $name
              reach: 1000
              hint: *price
              unless: {hint: &former '(^|[^a-z])(old|was|rrp|msrp|before|previous|compare|saving|save)|strike|crossed|through|list[-_]?price|original|price[-_]*(old|was|before)', reach: 2}
            precision: 0.1
          - name: above the words that buy
            precedes: <any>{0,25} @buy
            precision: 0.09
            propose: false
          - name: above the button that buys
            above: >-
              [id*=add-to-cart i], [id*=addtocart i], [id*=add_to_cart i], [name*=add-to-cart i], [name=add],
              button[class*=add-to-cart i], button[class*=addtocart i], button[class*=basket i], button[class*=buy i],
              input[name*=quantity i], input[name*=qty i], select[name*=quantity i]
            precision: 0.1
            propose: false
          - {name: in the title, axiom: "len(value) > 2 and contains(title, text)", precision: 0.2}
          - {name: labelled, follows: '@price_label ":"?', precision: 0.12, propose: false}
          - {name: with tax, precedes: '!^ "("? @after_tax', precision: 0.15, propose: false, group: with tax}
          - {name: labelled as with tax, follows: '@after_tax ")"? ":"', precision: 0.3, propose: false, group: with tax}
          - {name: without tax, precedes: '!^ "("? @before_tax', unless: {precedes: '@before_tax ":"'}, precision: 0.006}
          - {name: labelled as without tax, follows: '@before_tax ")"? ":"', precision: 0.006}
          - name: beside a lower price
            axiom: 0.3 * number < neighbour < number
            unless: {precedes: '<any>{0,8} (@before_tax | @after_tax)'}
            precision: 0.012
          - {name: beside a higher price, axiom: 0.3 * neighbour < number < neighbour, precision: 0.1}
          - {name: a fraction of its neighbour, axiom: number < 0.2 * neighbour, precision: 0.03}
          - {name: opens a range, pattern: '<number> (("." | ",") <number>){0,2}', follows: "%", precedes: '!^ ("-" | "–") <number>', hint: *price, precision: 0.15}
          - {name: said again, axiom: mentions > 1, precision: 0.09}
          - {name: struck out, inside: "del, s, strike, [style*=line-through]", precision: 0.0002, group: former}
          - {name: struck out elsewhere, elsewhere: {inside: "del, s, strike", below: $name, reach: 300}, precision: 0.001, group: former}
          - {name: a former price elsewhere, elsewhere: {hint: *former, reach: 2}, precision: 0.006, group: former}
          - name: styled as a former price
            hint: *former
            reach: 2
            precision: 0.004
            group: former
          - name: another kind of amount
            follows: >-
              (was | rrp | msrp | uvp | statt | mrp | m.r.p. | list price | save | saving | savings | over | above | under | shipping
              | delivery | postage | versand | livraison | доставка | approximately | up to | worth | spend
              | (regular | retail | original | old | market) price | compare at | (payments | installments) of | deposit
              | sparen | économisez | ahorra | ahorras | risparmi | ušetříte | ušetríte | oszczędzasz | экономия | скидка
              | au lieu de | antes | (původní | pôvodná | běžná | bežná | stara) cena | старая цена | <number> (x | "×") de?)
              (":" | of? !^) | "+" !^ | "-" ~ | <number> !^ ("-" | "–") !^
            precision: 0.003
          - name: a fee or a rate
            precedes: >-
              !^ (shipping | delivery | postage | off | or more | voucher | coupon | gift card
              | ("/" | per | a) (month | mo | week | monat | mois | mes | мес | kg | l | 100 | count | oz))
            precision: 0.003
          - name: among other products
            hint: related|recommend|similar|carousel|upsell|cross-?sell|sponsor|also|recently|mini-?cart|comparison
            reach: 12
            unless: {below: $name, reach: 30}
            precision: 0.004
          - name: styled as a fee or a rate
            hint: shipping|delivery|install?ment|monthly|financ|credit|per-?unit|unit-?price|klarna|afterpay|warranty
            precision: 0.012
          - {name: one of a long row of products, hint: tile|card|grid|slide|swiper, reach: 6, inside: "a[href], li", precision: 0.025}
          - {name: in a list of offers, listed: price, precision: 0.001}
          - {name: early on the page, axiom: position < 0.4, precision: 0.055}
          - {name: hidden, inside: '[hidden], [style*="display:none"], [style*="display: none"]', precision: 0.03}
          - {name: in a link or a menu, inside: "a[href], nav, footer, option", precision: 0.012}
          - {name: in running text, axiom: words(line) > 12, unless: {whole: run}, precision: 0.012}
      sku:
        max_tokens: 14
        prior: 0.02
        require:
          - regex: '[\pL\d][\pL\d ./_-]{1,38}[\pL\d]'
          - length: [1, 3]
        evidence:
          - {name: sku in markup, markup: ["*.sku"], precision: 0.55, recall: 0.75, group: markup}
          - name: other code in markup
            markup: [Product.productID, meta.product:retailer_item_id, meta.product:sku]
            precision: 0.3
            group: markup
          - {name: maker's code in markup, markup: Product.mpn, precision: 0.08, group: markup}
          - name: labelled
            follows: "@code_label @marks"
            pattern: "@code"
            unless: {precedes: '@part? ~(<word> | <number>)'}
            precision: 0.6
            group: label
          - name: styled as a code
            whole: run
            contains: <number>
            hint: sku|product[-_]?(code|id|number|ref)|(item|article|cat|ref)[-_]?(num|no\b|code)
            reach: 2
            precision: 0.15
            group: label
          - name: last long number in the URL
            url: '^[^?#]*[^\d?#](\d{5,14})[^\d?#]*(?:[?#]|$)'
            precision: 0.2
            group: url
          - {name: id in the URL's query, url: '(?i)[?&](?:p|product|item|sku|goods)_?(?:id|no)?=(\w*\d\w*)', precision: 0.3, group: url}
          - name: code as a part of the URL
            url: '/([A-Z][A-Z\d]*\d[A-Z\d]{2,})(?:[/?#.]|$)'
            precision: 0.18
            group: url
          - {name: in the URL, axiom: "len(value) > 3 and contains(url, value)", precision: 0.1, group: url}
          - {name: first in markup, first: {markup: "*.sku"}, precision: 0.025, recall: 0.5}
          - {name: has a digit, axiom: 'find("\\d", value)', precision: 0.021, recall: 0.97}
          - name: among other products
            hint: related|recommend|similar|carousel|upsell|cross-?sell
            reach: 12
            precision: 0.002
      availability:
        transform: >-
          "OutOfStock" if find("(?i)out|unavailable|not |no longer|discontinued|nicht|non |indispon|agotado|нет", value)
          else "InStock"
        evidence:
          - name: in markup
            markup: ["*.availability", meta.product:availability, meta.og:availability]
            precision: 0.9
            recall: 0.9
          - name: stock notice
            pattern: >-
              ^ (in stock | out of stock | sold out | currently unavailable | no longer available | auf lager
              | nicht verfügbar | en stock | indisponible | agotado | non disponibile | skladem | в наличии | нет в наличии)
            precision: 0.4
          - name: can be bought
            pattern: "% @buy %"
            precision: 0.25
          - {name: below the heading, below: $name, reach: 400, precision: 0.02, recall: 0.6, propose: false}
      brand:
        max_tokens: 8
        evidence:
          - {name: in markup, markup: [Product.brand, meta.product:brand, meta.og:brand], precision: 0.9}
          - {name: in a table, header: ^ (brand | marke | marque | marca) ":"? $, precision: 0.6}
          - {name: labelled, follows: ^ (brand | marke | marque | marca) ":", precision: 0.6}
      gtin:
        require:
          - regex: '\d{8}|\d{12,14}'
        evidence:
          - {name: in markup, markup: ["*.gtin", "*.gtin8", "*.gtin12", "*.gtin13", "*.gtin14"], precision: 0.9}
          - {name: labelled, follows: (gtin | ean | upc | barcode) @marks, pattern: <number>, precision: 0.4}
