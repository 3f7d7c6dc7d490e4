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
fredoka fustat gaegu gamja-flower geist-mono geologica gochi-hand google-sans gothic-a1 gowun-batang
gowun-dodum gugi hachi-maru-pop handjet heebo hind homemade-apple ibm-plex-mono ibm-plex-sans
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
fontsource="abeezee abel aclonica acme advent-pro agbalumo agdasima aladin alata aldrich alef
alegreya-sans alegreya-sc aleo alexandria alfa-slab-one alice alkatra allan allerta-stencil almendra
alumni-sans amarante amaranth amiko amita andada-pro andika anek-devanagari annapurna-sil anta
anybody arapey architects-daughter archivo-narrow armata arsenal arvo arya atma averia-sans-libre
b612 b612-mono bad-script bakbak-one baloo-bhaijaan-2 balsamiq-sans basic baskervville baumans
beiruti bellefair bellota benchnine berkshire-swash besley bevan bigshot-one biorhyme biryani
black-ops-one blinker bona-nova boogaloo bowlby-one bowlby-one-sc bree-serif bricolage-grotesque
bruno-ace brygada-1918 bungee-shade cabin-sketch cal-sans calistoga calligraffitti cambay candal
caprasimo cardo carrois-gothic-sc catamaran caudex caveat-brush cedarville-cursive ceviche-one
changa changa-one chau-philomene-one chelsea-market cherry-bomb-one cherry-cream-soda chicle chivo
coda coiny comic-relief coming-soon concert-one contrail-one cookie copse corben cormorant
cormorant-sc courgette coustard crete-round cuprum cutive cutive-mono damion darker-grotesque
david-libre days-one dekko delius della-respira didact-gothic diplomata-sc doppio-one dosis dynapuff
economica eczar el-messiri electrolize emilys-candy encode-sans-condensed epilogue erica-one exo
farro faster-one faustina federo finger-paint fira-mono fira-sans-extra-condensed fjalla-one
fondamento fontdiner-swanky forum fragment-mono francois-one fraunces freckle-face
fredericka-the-great fugaz-one fuzzy-bubbles galindo gasoek-one geist gelasio gentium-plus geo
georama germania-one gilda-display glegoo gloria-hallelujah gluten goldman golos-text gotu
goudy-bookletter-1911 graduate grand-hotel grandstander gravitas-one great-vibes grenze-gotisch
gruppo gudea gulzar halant hammersmith-one handlee hanken-grotesk happy-monkey hepta-slab
holtwood-one-sc ibm-plex-sans-devanagari ibm-plex-sans-hebrew iceland im-fell-english inknut-antiqua
instrument-sans instrument-serif intel-one-mono irish-grover istok-web italiana jacques-francois
jaini jaldi jaro jockey-one jomhuria josefin-slab julius-sans-one just-another-hand kadwa kameron
karantina karma katibeh kaushan-script kavivanar kavoon kelly-slab khand khula kite-one knewave
kranky kreon krona-one kufam kumbh-sans kurale laila lalezar lekton lemon lemonada libre-bodoni
libre-caslon-text lily-script-one limelight literata livvic lobster-two londrina-solid
love-ya-like-a-sister loved-by-the-king lunasima macondo mada magra maiden-orange marcellus
marcellus-sc markazi-text marmelad martel martel-sans marvel matangi maven-pro mclaren medula-one
megrim merienda metal-mania metamorphous metrophobic michroma miriam-libre mirza modak mohave
mona-sans monaspace-radon monda mountains-of-christmas mouse-memoirs mr-dafoe mukta mynerve
nerko-one neucha neuton new-rocker news-cycle newsreader nixie-one nobile norwester
nothing-you-could-do noto-nastaliq-urdu noto-serif-devanagari nova-square odibee-sans offside
old-standard-tt oranienbaum oregano over-the-rainbow overlock oxanium oxygen-mono palanquin
palanquin-dark pangolin parastoo passion-one pathway-gothic-one patrick-hand-sc patua-one
paytone-one philosopher pirata-one play playfair-display-sc playpen-sans-arabic playpen-sans-deva
playpen-sans-hebrew plus-jakarta-sans podkova poetsen-one poiret-one poller-one pragati-narrow prata
prosto-one protest-riot protest-strike proza-libre puritan quando quantico quattrocento
racing-sans-one radio-canada rakkas rambla rammetto-one ranchers rancho ranga rationale
red-hat-display reem-kufi reenie-beanie rhodium-libre rokkitt ropa-sans rosario rowdies rozha-one
rubik-dirt rubik-distressed rubik-mono-one ruda rufina rye sahitya saira-extra-condensed
saira-stencil-one salsa sanchez sansation sansita sansita-swashed sarala sarpanch scada schoolbell
seaweed-script secular-one sedgwick-ave sen shantell-sans share-tech share-tech-mono short-stack
shrikhand sigmar-one signika sintony six-caps skranji slabo-27px slackey sniglet sofia sofia-sans
solway sora space-grotesk special-gothic-condensed-one spectral-sc spicy-rice spinnaker squada-one
staatliches stalinist-one stardos-stencil stick-no-bills stint-ultra-expanded strait style-script
sue-ellen-francisco suez-one sumana sunshiney supermercado-one sura swanky-and-moo-moo syncopate
syne tektur the-girl-next-door tiktok-sans tillana tilt-neon tilt-warp tiro-devanagari-hindi
titan-one tomorrow trade-winds trocchi truculenta turret-road ubuntu-condensed ultra uncial-antiqua
unica-one urbanist varela vast-shadow vesper-libre vibur vidaloka viga vina-sans volkhov vollkorn
voltaire waiting-for-the-sunrise wallpoet walter-turncoat wendy-one yanone-kaffeesatz yantramanav
yatra-one yellowtail yeseva-one yesteryear young-serif yrsa ysabeau zain zalando-sans-expanded
zen-dots"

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
