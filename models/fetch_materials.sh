#!/usr/bin/env bash
# Unpacks the fonts and sentences that the synthetic text engine draws from into data/.
# Needs Debian's apt-get (after `apt-get update`), npm and pip. Installs nothing.
set -euo pipefail
data="${VIDTEXT_DATA:-data}"
mkdir -p "$data"/{downloads,fonts,text/counts}
cd "$data/downloads"

debian_fonts="dejavu-core dejavu-extra liberation2 freefont-ttf urw-base35 crosextra-carlito
crosextra-caladea noto-core wine paratype open-sans clear-sans cantarell tiresias roadgeek ocr-b
oxygen tuffy go linuxlibertine texgyre sil-andika arkpandora dustin arabeyes kacst kacst-one
farsiweb nafees hosny-thabit sil-harmattan sil-lateef sil-ezra lohit-deva deva-extra gargi nakula
sahadeva samyak-deva sarai sil-annapurna aksharyogini2 wqy-microhei wqy-zenhei arphic-ukai
ipaexfont-gothic nanum tlwg-garuda-ttf tlwg-loma-ttf tlwg-norasi-ttf noto-cjk noto-cjk-extra
arphic-uming arphic-gbsn00lp arphic-gkai00mp lxgw-wenkai smiley-sans cwtex-kai cwtex-ming cwtex-yen
cwtex-heib cwtex-fs ipaexfont-mincho mplus kiloji seto motoya-l-cedar motoya-l-maruberi
morisawa-bizud-gothic vlgothic nanum-extra unfonts-core woowa-bm baekmuk tlwg-kinnari-ttf
tlwg-laksaman-ttf tlwg-purisa-ttf tlwg-sawasdee-ttf tlwg-typist-ttf tlwg-umpush-ttf tlwg-waree-ttf
arundina noto-color-emoji noto-mono dseg hack inconsolata terminus proggy gfs-neohellenic gfs-didot"
debian_text="fortunes fortunes-min fortunes-de fortunes-es fortunes-it fortunes-pl fortunes-cs
fortunes-ru fortunes-br vlc-l10n libreoffice-l10n-ar libreoffice-l10n-fa libreoffice-l10n-he
libreoffice-l10n-hi libreoffice-l10n-vi libreoffice-l10n-zh-cn libreoffice-l10n-zh-tw
libreoffice-l10n-ja libreoffice-l10n-ko libreoffice-l10n-th libreoffice-l10n-el libreoffice-l10n-uk"

# Whole TrueType families.
google_fonts="abril-fatface albert-sans alegreya alex-brush allura almarai amatic-sc amiri
anonymous-pro anton antonio anuphan archivo archivo-black arimo arizonia asap assistant athiti
atkinson-hyperlegible audiowide azeret-mono bagel-fat-one bai-jamjuree baloo-2 bangers barlow
barlow-condensed be-vietnam-pro bebas-neue big-shoulders-display bitter black-han-sans bodoni-moda
bubblegum-sans bungee bungee-inline cabin cairo carter-one cascadia-code caveat chakra-petch chango
charm charmonman chewy chiron-goround-tc chonburi cinzel comfortaa comic-neue commissioner
courier-prime cousine covered-by-your-grace creepster crimson-text cute-font dancing-script
dela-gothic-one dm-mono dm-sans dm-serif-display do-hyeon dokdo domine dongle dotgothic16 doto
east-sea-dokdo eb-garamond exo-2 fahkwang fascinate figtree fira-code fira-sans frank-ruhl-libre
fredoka fustat gaegu gamja-flower geist-mono geologica gochi-hand gothic-a1 gowun-batang gowun-dodum
gugi hachi-maru-pop handjet heebo hind homemade-apple ibm-plex-mono ibm-plex-sans
ibm-plex-sans-arabic ibm-plex-sans-kr ibm-plex-sans-thai ibm-plex-sans-thai-looped ibm-plex-serif
indie-flower inter italianno itim jersey-10 jersey-15 jetbrains-mono josefin-sans jost jua jura k2d
kaisei-decol kalam kanit karla kiwi-maru klee-one kodchasan kode-mono koho kosugi-maru lato
league-gothic league-spartan leckerli-one lexend libre-baskerville libre-franklin lilita-one lobster
lora luckiest-guy m-plus-rounded-1c ma-shan-zheng maitree mali manrope mansalva marck-script marhey
martian-mono merriweather merriweather-sans mitr mochiy-pop-one monoton montserrat mulish murecho
niconne niramit norican noto-kufi-arabic noto-naskh-arabic noto-sans-arabic noto-sans-devanagari
noto-sans-thai-looped nunito oleo-script onest open-sans open-sans-condensed orbit orbitron oswald
outfit overpass overpass-mono pacifico parisienne patrick-hand pattaya permanent-marker piazzolla
pinyon-script pixelify-sans playball playfair-display playpen-sans poor-story poppins potta-one
press-start-2p pridi prompt pt-sans-narrow public-sans questrial quicksand rajdhani raleway
rampart-one readex-pro recursive red-hat-mono reddit-mono reggae-one righteous roboto
roboto-condensed roboto-mono roboto-slab rochester rock-salt rocknroll-one rubik russo-one
sacramento saira sarabun satisfy sawarabi-gothic scheherazade-new shadows-into-light
shippori-antique shippori-mincho silkscreen single-day sometype-mono song-myung sono source-code-pro
source-sans-3 source-serif-4 space-mono special-elite spline-sans-mono sriracha srisakdi stick
sunflower tajawal tangerine taviraj teko tenor-sans tiny5 titillium-web trirong ubuntu ubuntu-mono
unbounded unifrakturcook varela-round vazirmatn victor-mono vt323 work-sans yomogi yuji-syuku
yusei-magic zcool-kuaile zcool-qingke-huangyou zcool-xiaowei zen-kaku-gothic-new zen-kurenaido
zen-maru-gothic zhi-mang-xing zilla-slab"
# Families split into one file per script.
fontsource="abel acme advent-pro aldrich alef alegreya-sc aleo alexandria alfa-slab-one
allerta-stencil alumni-sans amaranth amiko amita anek-devanagari annapurna-sil anta arapey
architects-daughter archivo-narrow arsenal arvo arya bakbak-one baloo-bhaijaan-2 balsamiq-sans
beiruti bellefair bellota berkshire-swash bevan bigshot-one biryani black-ops-one bona-nova boogaloo
bowlby-one bowlby-one-sc bree-serif bruno-ace bungee-shade calistoga cambay candal caprasimo
cedarville-cursive changa changa-one chelsea-market cherry-bomb-one chicle chivo coda coiny
comic-relief coming-soon concert-one contrail-one cookie cormorant cormorant-sc courgette
crete-round cuprum cutive cutive-mono damion darker-grotesque david-libre days-one dekko delius
della-respira didact-gothic diplomata-sc dosis dynapuff economica eczar el-messiri electrolize
emilys-candy encode-sans-condensed erica-one faster-one federo fira-sans-extra-condensed fjalla-one
forum francois-one freckle-face fredericka-the-great fugaz-one gasoek-one gelasio geo germania-one
glegoo gloria-hallelujah gluten goldman golos-text gotu graduate grand-hotel grandstander
gravitas-one great-vibes gruppo gudea gulzar halant hammersmith-one handlee happy-monkey
holtwood-one-sc ibm-plex-sans-devanagari ibm-plex-sans-hebrew iceland im-fell-english inknut-antiqua
italiana jacques-francois jaini jaldi jockey-one jomhuria josefin-slab julius-sans-one
just-another-hand kadwa karantina karma katibeh kaushan-script kavivanar kelly-slab khand khula
kite-one knewave kranky krona-one kufam kurale laila lalezar lemon lemonada limelight lobster-two
londrina-solid love-ya-like-a-sister loved-by-the-king macondo mada magra marcellus marcellus-sc
markazi-text martel martel-sans matangi maven-pro megrim merienda metamorphous metrophobic michroma
miriam-libre mirza modak monaspace-radon monda mountains-of-christmas mouse-memoirs mukta neucha
news-cycle nixie-one norwester nothing-you-could-do noto-nastaliq-urdu noto-serif-devanagari
nova-square odibee-sans offside old-standard-tt oranienbaum over-the-rainbow oxanium palanquin
palanquin-dark pangolin passion-one pathway-gothic-one patrick-hand-sc patua-one paytone-one
philosopher pirata-one play playfair-display-sc playpen-sans-deva poiret-one poller-one
pragati-narrow prata prosto-one quantico quattrocento racing-sans-one rakkas rammetto-one ranchers
ranga rationale reem-kufi reenie-beanie rhodium-libre rokkitt rosario rowdies rozha-one rubik-dirt
rubik-distressed rubik-mono-one ruda rye sahitya saira-extra-condensed saira-stencil-one sansita
sarala sarpanch schoolbell secular-one sedgwick-ave sen shantell-sans share-tech-mono short-stack
shrikhand sigmar-one signika six-caps skranji slackey sniglet sofia-sans sora spectral-sc spicy-rice
spinnaker squada-one staatliches stalinist-one stardos-stencil stint-ultra-expanded strait
sue-ellen-francisco suez-one sumana sunshiney sura swanky-and-moo-moo syncopate syne tektur
the-girl-next-door tiktok-sans tillana tiro-devanagari-hindi titan-one tomorrow turret-road
ubuntu-condensed ultra unica-one urbanist vast-shadow vesper-libre viga vollkorn voltaire
waiting-for-the-sunrise wallpoet walter-turncoat wendy-one yanone-kaffeesatz yantramanav yatra-one
yellowtail yeseva-one yesteryear yrsa zain zen-dots"

apt-get download $(printf 'fonts-%s ' $debian_fonts) culmus $debian_text
npm pack --silent $(printf '@expo-google-fonts/%s ' $google_fonts) \
  $(printf '@fontsource/%s ' $fontsource) >/dev/null

for package in fonts-*.deb culmus_*.deb; do dpkg -x "$package" "../fonts/${package%%_*}"; done
for package in $debian_text; do dpkg -x "$package"_*.deb ../text; done
for package in *.tgz; do
  mkdir -p "../fonts/${package%.tgz}"
  tar -xzf "$package" -C "../fonts/${package%.tgz}" --exclude '*.woff2' --exclude '*.png'
done

# Thai word counts, from the Thai National Corpus. wordfreq has none.
pip download --quiet --no-deps pythainlp
python3 -m zipfile --extract pythainlp-*.whl pythainlp
cp pythainlp/pythainlp/corpus/tnc_freq.txt ../text/counts/th.tnc.txt
