# yaml-language-server: $schema=../../docs/ontology.schema.json
# The products in a shop's list or search results. It needs no model.
lists:
  controls: [
    add to, quick view, quick shop, quick look, compare, wish list, wishlist, shopping cart, view details,
    more info, more details, learn more, read more, see more, see all, view all, shop now, buy now, sign in,
    in stock, out of stock, sold out, free shipping, free delivery, sort by, per page, reviews, out of 5,
    pre-order, preorder, unit price, list price, regular price, sale price, special price, our price, you save,
    choose options, select options, subtotal, checkout, do košíku, skladem]
patterns:
  digits: <number> (("." | ",")? <number>){0,2}
  amount: (/[A-Z]{1,3}/? ("$" | "£" | "€") | /USD|CAD|GBP|EUR/) @digits | @digits ("€" | kč | zł | ",-")
classes:
  Offer:
    max_gap: 150
    max_skips: 4
    require:
      - {name: in one element, container: [1, 600]}
      - {name: less than the list price, axiom: price <= list_price}
    evidence:
      - {name: its own name, closest: name, precision: 0.6, recall: 0.98}
      - {name: its own price, closest: price, precision: 0.6, recall: 0.98}
      - {name: one of several, repeats: 3, precision: 0.7, recall: 0.97}
    attributes:
      name:
        cardinality: 1
        engagement: 1
        prior: 0.05
        max_tokens: 70
        require:
          - contains: /\pL\pL+/
        evidence:
          - {name: a link, fills: "a[href]", precision: 0.1, group: link}
          - {name: text in a link, whole: run, inside: "a[href]", precision: 0.09, recall: 0.7, group: link}
          - {name: a heading, fills: "h2, h3, h4, h5", precision: 0.25, recall: 0.4, group: heading}
          - {name: text in a heading, whole: run, inside: "h2, h3, h4, h5", precision: 0.15, group: heading}
          - {name: styled as a name, whole: run, hint: title|name|nazev|heading, reach: 2, precision: 0.25, recall: 0.45}
          - name: styled as a product's name
            hint: (product|prod|item|card|listing|goods)\w{0,3}[-_]*(\w+[-_])?(title|name|link)
            precision: 0.15
            propose: false
          - {name: in a column of names, header: ^ (name | product | item | title | model | description), precision: 0.6}
          - {name: in markup, markup: Product.name, precision: 0.7}
          - {name: several words, length: [3, 30], precision: 0.1, recall: 0.6}
          - name: an unnamed link or heading before an amount
            inside: a[href], h2, h3, h4, h5
            precedes: <any>{0,25} @amount
            unless: {hint: title|name|nazev|heading, reach: 2}
            precision: 0.11
            propose: false
          - {name: opens with a badge, pattern: '(new listing? | sponsored | featured | sale | hot) % <any>+', precision: 0.0005}
          - {name: one word, length: [1, 1], precision: 0.025}
          - {name: a control, contains: "@controls", length: [1, 7], precision: 0.002}
          - {name: an amount, contains: "@amount", length: [1, 6], precision: 0.002}
          - {name: said many times, axiom: mentions > 4, precision: 0.004}
          - {name: begins in lower case, regex: '\p{Ll}.*', precision: 0.02}
          - name: styled as something else
            hint: sub-?title|brand|seller|shop-?name|vendor|author|categor|rating|review|badge|swatch|button|btn
            reach: 2
            precision: 0.012
          - {name: in a menu, inside: "nav, footer, select, button", precision: 0.005}
          - name: beside the list
            hint: &aside recommend|related|carousel|swiper|slick|bx-viewport|also[-_]?(bought|viewed|like)|recently|upsell|cross-?sell|(best|top)[-_]?sell|mini-?cart|sidebar-?(block|widget|product)
            reach: 10
            precision: 0.004
          - {name: among filters, hint: facet|filter|refine|breadcrumb|menu|footer, reach: 5, precision: 0.015}
      price:
        type: price
        cardinality: 1
        engagement: 1
        prior: 0.1
        max_tokens: 12
        max_lines: 3
        require:
          - range: [0, 1e12]
        evidence:
          - {name: with a currency, typed: true, precision: 0.6, recall: 0.9}
          - name: bare amount
            pattern: '% <number> (("." | ",")? <number>){1,2} %'
            hint: price
            reach: 2
            precision: 0.3
          - {name: styled as a price, hint: price|cena|preis|prix|cost|amount, precision: 0.2, recall: 0.4, propose: false}
          - {name: in a column of prices, header: price, precision: 0.4}
          - {name: in markup, markup: Product.offers.price, precision: 0.6}
          - name: styled as the current price
            hint: (our|current|final|sale|special|new|now|display)[-_ ]*price|price[-_ ]*(current|final|sale|special|new|now)
            reach: 2
            precision: 0.25
            propose: false
          - {name: struck out, inside: "del, s, strike, [style*=line-through]", precision: 0.002, group: former}
          - name: styled as a former price
            hint: &former (^|[^a-z])(old|was|rrp|msrp|before|previous|compare)|strike|crossed|through|(list|full|orig\w*|overridden)[-_]?price
            reach: 2
            precision: 0.004
            group: former
          - name: another kind of amount
            follows: (was | reg "."? | rrp | msrp | list price? | save | over | under | shipping | "+" | <number> "-" | to) (":" | !^)
            precision: 0.005
          - {name: a fee or a rate, precedes: '!^ (shipping | delivery | postage | off | bez dph | "/" (month | mo))', precision: 0.005}
          - {name: beside the list, hint: *aside, reach: 10, precision: 0.03}
          - {name: in running text, axiom: words(line) > 12, precision: 0.03}
      list_price:
        type: price
        engagement: 1
        prior: 0.05
        max_tokens: 12
        evidence:
          - {name: struck out, typed: true, inside: "del, s, strike, [style*=line-through]", precision: 0.9, group: former}
          - {name: styled as a former price, typed: true, hint: *former, reach: 2, precision: 0.8, group: former}
          - {name: before another amount, typed: true, precedes: '(now | sale)? ":"? @amount', precision: 0.6, group: former}
          - {name: after another amount, typed: true, follows: "@amount", precision: 0.4, group: former}
          - {name: labelled, typed: true, follows: (was | reg "."? | rrp | msrp | list price?) ":"?, precision: 0.8, group: former}
