# The built-in signals, by question. A policy adds to them, or leaves some out, with a question's signals key.
#
# A signal must nearly always mean yes. So these are not here: a package that others pull in for their own ends
# (numpy, werkzeug, jetty, netty, and gin and echo, which Go's logging and tracing modules require),
# a client of the thing (an HTTP client, a flashing tool), and a word with other meanings
# (model, agent, dashboard, endpoint, embedded). Nor is a manifest's name, such as go.mod, which a project with no
# dependency has too. One statement is enough for third-party components and for the internet, so take most care there.

has_web_interface:
  packages: [
    pkg:npm/react-dom, pkg:npm/next, pkg:npm/vue, pkg:npm/nuxt, pkg:npm/@angular/core, pkg:npm/angular,
    pkg:npm/svelte, pkg:npm/@sveltejs/kit, pkg:npm/ember-source, pkg:npm/solid-js, pkg:npm/@remix-run/react,
    pkg:npm/htmx.org, pkg:npm/bootstrap, pkg:npm/@mui/material, pkg:npm/express-handlebars, pkg:npm/hbs,
    pkg:pypi/django, pkg:pypi/flask, pkg:pypi/flask-appbuilder, pkg:pypi/flask-wtf, pkg:pypi/streamlit,
    pkg:pypi/gradio, pkg:pypi/dash, pkg:pypi/wagtail,
    pkg:gem/rails, pkg:gem/turbo-rails, pkg:composer/laravel/framework, pkg:composer/symfony/twig-bundle,
    pkg:composer/drupal/core, pkg:hex/phoenix_html, pkg:hex/phoenix_live_view,
    pkg:maven/org.springframework.boot/spring-boot-starter-thymeleaf, pkg:maven/com.vaadin/vaadin*,
    pkg:maven/org.apache.wicket/wicket-core, pkg:maven/org.apache.struts/struts2-core,
    pkg:maven/org.primefaces/primefaces, pkg:nuget/Microsoft.AspNetCore.Components.WebAssembly,
    pkg:nuget/Microsoft.AspNet.Mvc, pkg:golang/github.com/a-h/templ, pkg:cargo/yew, pkg:cargo/leptos]
  phrases: [
    web interface, web UI, WebUI, web user interface, web GUI, web app, webapp, web application, web portal,
    web console, web dashboard, web front end, web frontend, web client, web-based interface, web-based UI,
    web-based user interface, web-based application, web-based dashboard, web-based console, web-based portal,
    browser-based interface, browser-based UI, browser-based application, browser-based dashboard, single-page app,
    single-page application, React front end, React frontend, React app, Angular front end, Angular frontend,
    Vue front end, Vue frontend, customer portal, admin portal, web-based tool, web-based system, web-based platform,
    Next.js, Nuxt.js, Vue.js, React.js, ReactJS, AngularJS, Streamlit, web platform, web admin, admin panel,
    browser UI, React component, React UI, Angular app, Angular application, React application, Vue app, SvelteKit,
    Blazor, Thymeleaf, Tailwind CSS, the website will, the website shall, the website should, the website allows,
    the website lets, is web-based]

has_rest_api:
  packages: [
    pkg:pypi/fastapi, pkg:pypi/djangorestframework, pkg:pypi/django-ninja, pkg:pypi/flask-restful,
    pkg:pypi/flask-restx, pkg:pypi/flask-smorest, pkg:pypi/connexion, pkg:pypi/falcon,
    pkg:npm/express, pkg:npm/fastify, pkg:npm/@nestjs/core, pkg:npm/restify, pkg:npm/@hapi/hapi,
    pkg:npm/swagger-ui-express, pkg:npm/@loopback/rest,
    pkg:maven/org.springframework.boot/spring-boot-starter-data-rest, pkg:maven/org.springdoc/*,
    pkg:maven/io.springfox/*, pkg:maven/io.dropwizard/dropwizard-jersey,
    pkg:maven/org.glassfish.jersey.containers/*, pkg:maven/io.quarkus/quarkus-resteasy,
    pkg:maven/io.quarkus/quarkus-resteasy-reactive, pkg:maven/io.quarkus/quarkus-rest,
    pkg:golang/github.com/gin-contrib/cors, pkg:golang/github.com/swaggo/gin-swagger,
    pkg:golang/github.com/swaggo/echo-swagger, pkg:golang/github.com/go-chi/render,
    pkg:golang/github.com/swaggo/http-swagger, pkg:golang/github.com/danielgtaylor/huma,
    pkg:nuget/Swashbuckle.AspNetCore, pkg:nuget/Microsoft.AspNetCore.OpenApi, pkg:nuget/Microsoft.AspNet.WebApi,
    pkg:gem/grape, pkg:composer/api-platform/core, pkg:cargo/actix-web, pkg:cargo/rocket, pkg:cargo/utoipa]
  phrases: [
    REST API, RESTful API, REST endpoint, RESTful endpoint, REST interface, RESTful interface, REST service,
    RESTful service, RESTful web service, REST web service, REST server, HTTP API, JSON API, REST HTTP API,
    RESTful HTTP API, HTTP JSON API, REST-based, FastAPI, Django REST Framework, REST controller, Swagger UI,
    API is REST, API is RESTful, REST route, REST resource, REST backend, API route, HTTP API endpoint,
    Swagger documentation, ASP.NET Web API, ASP.NET Core Web API, JAX-RS, GET /api, POST /api, PUT /api, PATCH /api,
    DELETE /api, RESTful web API, RESTful backend]

has_mobile_app:
  packages: [
    pkg:npm/react-native, pkg:npm/expo, pkg:npm/@capacitor/android, pkg:npm/@capacitor/ios, pkg:npm/cordova-android,
    pkg:npm/cordova-ios, pkg:npm/@nativescript/core, pkg:pub/flutter, pkg:pub/cupertino_icons,
    pkg:maven/androidx.appcompat/appcompat, pkg:maven/androidx.activity/*, pkg:maven/com.google.android.material/material,
    pkg:maven/com.android.support/appcompat-v7, pkg:nuget/Xamarin.Forms, pkg:nuget/Microsoft.Maui.Controls,
    pkg:cocoapods/*]
  phrases: [
    mobile app, mobile application, iOS app, iOS application, Android app, Android application, iPhone app, iPad app,
    smartphone app, smartphone application, phone app, React Native app, Flutter app, React Native, Android Studio,
    mobile client, Android client, iOS client, mobile front end, mobile frontend, mobile phone application,
    Android-based application, Android-based app, Flutter application, Android phone, Android SDK, AndroidManifest,
    Jetpack Compose, UIKit, TestFlight, Xamarin]

has_embedded_firmware:
  packages: [
    freertos, freertos-kernel, zephyr-rtos, esp-idf, mbed-os, mcuboot, u-boot, threadx, nuttx, cmsis, stm32cube*,
    trusted-firmware-m, pkg:cargo/cortex-m-rt, pkg:cargo/esp-hal, pkg:cargo/esp-idf-sys, pkg:cargo/embassy-executor,
    pkg:yocto/*]
  phrases: [
    firmware, embedded software, microcontroller, RTOS, FreeRTOS, Zephyr RTOS, ESP32, STM32, Cortex-M, U-Boot, MCUboot,
    Arduino, micro-controller, ESP8266, ESP-IDF, nRF52, nRF52832, nRF52840, RP2040, ATmega328P, ATmega328, ATmega2560,
    MSP430, PlatformIO, Mbed OS, NuttX, ThreadX, VxWorks, embedded Linux]

has_third_party_components:
  packages: [
    pkg:npm/*, pkg:pypi/*, pkg:maven/*, pkg:golang/*, pkg:cargo/*, pkg:nuget/*, pkg:gem/*, pkg:composer/*, pkg:hex/*,
    pkg:pub/*, pkg:swift/*, pkg:cocoapods/*, pkg:conan/*, pkg:conda/*, pkg:cran/*, pkg:hackage/*, pkg:deb/*, pkg:rpm/*,
    pkg:apk/*]
  phrases: [
    third-party library, third-party component, third-party dependency, third-party package, third-party SDK,
    3rd-party library, 3rd-party component, 3rd-party dependency, open-source library, open-source component,
    open-source dependency, open-source package, external library, npm dependency, Go dependency, Python dependency,
    Dependabot, Spring Boot, Django, Flask, FastAPI, Next.js, React.js, ReactJS, Vue.js, AngularJS, jQuery, Flutter,
    React Native, PostgreSQL, Postgres, MySQL, MariaDB, SQLite, MongoDB, Redis, RabbitMQ, Nginx, OpenSSL, FreeRTOS,
    ESP-IDF, PyTorch, TensorFlow, scikit-learn, LangChain, OpenCV, NumPy, third-party software, third-party module,
    third-party framework, third-party code, 3rd-party software, 3rd-party package, open-source framework,
    npm audit, cargo audit, govulncheck, Snyk, dependency scanning, dependency review,
    dependency update, update dependencies, vulnerable dependency, transitive dependency, upstream dependency,
    Spring Framework, Spring MVC, Spring Security, Ruby on Rails, Laravel, Symfony, ASP.NET, Entity Framework,
    SQLAlchemy, Express.js, ExpressJS, NestJS, Nuxt.js, VueJS, Svelte, Redux, in React, React front end,
    React frontend, React app, Tailwind CSS, Socket.IO, Streamlit, Xamarin, JavaFX, PyQt, Pygame, Unity engine,
    Unreal Engine, OkHttp, Apache Tomcat, Gunicorn, HAProxy, Envoy proxy, Keycloak, Firebase, Supabase, SQL Server,
    Oracle Database, DynamoDB, Apache Cassandra, Elasticsearch, OpenSearch, ClickHouse, InfluxDB, Neo4j, RocksDB,
    LevelDB, Memcached, etcd, ZooKeeper, Kafka, ActiveMQ, ZeroMQ, Mosquitto, Apache Spark, Hadoop, HBase, Grafana,
    QEMU, libvirt, containerd, FFmpeg, GStreamer, libcurl, BoringSSL, wolfSSL, Mbed TLS, mbedTLS, libsodium,
    Bouncy Castle, lwIP, Zephyr RTOS, U-Boot, BusyBox, Keras, SciPy, Matplotlib, NLTK, spaCy, Node.js backend,
    Node.js server, NodeJS backend, NodeJS server, using Node.js, using NodeJS, with Node.js, Qt framework]

has_ai_ml:
  packages: [
    pkg:pypi/torch, pkg:pypi/tensorflow, pkg:pypi/tensorflow-cpu, pkg:pypi/tensorflow-gpu, pkg:pypi/tflite-runtime,
    pkg:pypi/keras, pkg:pypi/jax, pkg:pypi/scikit-learn, pkg:pypi/xgboost, pkg:pypi/lightgbm, pkg:pypi/catboost,
    pkg:pypi/transformers, pkg:pypi/sentence-transformers, pkg:pypi/diffusers, pkg:pypi/spacy, pkg:pypi/onnxruntime*,
    pkg:pypi/ultralytics, pkg:pypi/openai, pkg:pypi/anthropic, pkg:pypi/cohere, pkg:pypi/mistralai, pkg:pypi/ollama,
    pkg:pypi/google-generativeai, pkg:pypi/google-genai, pkg:pypi/langchain*, pkg:pypi/langgraph, pkg:pypi/llama-index*,
    pkg:pypi/llama-cpp-python, pkg:pypi/vllm, pkg:pypi/litellm, pkg:pypi/crewai, pkg:pypi/pydantic-ai,
    pkg:npm/openai, pkg:npm/@anthropic-ai/sdk, pkg:npm/@google/generative-ai, pkg:npm/@google/genai, pkg:npm/@ai-sdk/*,
    pkg:npm/langchain, pkg:npm/@langchain/*, pkg:npm/llamaindex, pkg:npm/ollama, pkg:npm/@tensorflow/*,
    pkg:npm/onnxruntime-*, pkg:npm/@huggingface/transformers, pkg:npm/@xenova/transformers,
    pkg:npm/@aws-sdk/client-bedrock-runtime, pkg:npm/@azure/openai,
    pkg:maven/dev.langchain4j/*, pkg:maven/org.springframework.ai/*, pkg:maven/com.openai/*, pkg:maven/com.anthropic/*,
    pkg:maven/org.tensorflow/*, pkg:maven/org.pytorch/*, pkg:maven/ai.djl/*, pkg:maven/org.deeplearning4j/*,
    pkg:maven/com.microsoft.onnxruntime/*, pkg:maven/com.google.mlkit/*,
    pkg:golang/github.com/sashabaranov/go-openai, pkg:golang/github.com/openai/openai-go,
    pkg:golang/github.com/anthropics/anthropic-sdk-go, pkg:golang/github.com/tmc/langchaingo,
    pkg:golang/github.com/ollama/ollama, pkg:golang/google.golang.org/genai,
    pkg:nuget/Microsoft.ML, pkg:nuget/Microsoft.ML.OnnxRuntime*, pkg:nuget/OpenAI, pkg:nuget/Azure.AI.OpenAI,
    pkg:nuget/Microsoft.SemanticKernel*, pkg:cargo/tch, pkg:cargo/candle-core, pkg:cargo/async-openai,
    pkg:gem/ruby-openai, pkg:composer/openai-php/client, pkg:huggingface/*, pkg:mlflow/*]
  phrases: [
    machine learning, deep learning, artificial intelligence, neural network, large language model, language model,
    LLM, generative AI, AI model, ML model, AI assistant, AI agent, AI-powered, retrieval-augmented generation,
    embedding model, trained model, pretrained model, pre-trained model, fine-tuned model, OpenAI, ChatGPT, GPT,
    Amazon Bedrock, AWS Bedrock, PyTorch, TensorFlow, scikit-learn, XGBoost, LangChain, Keras, Hugging Face, Qwen,
    Ollama, Gemini API, Claude API, RAG, ML pipeline, ML algorithm, AI-based, AI-driven, AI chatbot, AI service,
    neural net, reinforcement learning, supervised learning, transfer learning, natural language processing,
    computer vision, sentiment analysis, speech recognition, collaborative filtering, random forest,
    logistic regression, support vector machine, naive Bayes, LSTM, BERT, YOLO, YOLOv5, YOLOv8, model inference,
    model training, vector embedding, Google Gemini, Anthropic, Vertex AI, SageMaker, IBM Watson, Amazon Rekognition,
    ML Kit, Core ML, MediaPipe, LlamaIndex, LangGraph, ONNX Runtime]

has_internet_connectivity:
  packages: [
    pkg:pypi/stripe, pkg:pypi/twilio, pkg:pypi/sendgrid, pkg:pypi/anthropic, pkg:npm/stripe, pkg:npm/twilio,
    pkg:npm/@sendgrid/mail, pkg:npm/@anthropic-ai/sdk, pkg:npm/firebase, pkg:npm/firebase-admin,
    pkg:maven/com.stripe/stripe-java, pkg:maven/com.twilio.sdk/twilio, pkg:maven/com.google.firebase/*,
    pkg:golang/github.com/stripe/stripe-go, pkg:gem/stripe, pkg:nuget/Stripe.net]
  phrases: [
    internet-facing, public internet, over the internet, via the internet, through the internet,
    connects to the internet, connected to the internet, exposed to the internet, exposed on the internet,
    reachable from the internet, accessible from the internet, internet-connected, from the internet,
    across the internet, access the internet, accesses the internet, connect to the internet, via internet,
    over internet, internet connection, internet connectivity, requires internet, needs internet,
    internet access is required, internet gateway, internet-exposed, internet-accessible, public endpoint,
    public-facing API, public-facing website, cloud API, cloud backend, cloud server, cloud-hosted,
    hosted in the cloud, hosted on AWS, hosted on Azure, hosted on Google Cloud, hosted on Heroku, deployed on AWS,
    deployed on Azure, deployed on Heroku, deployed on Vercel, AWS IoT, Azure IoT Hub, CloudFront, Firebase, Firestore,
    MongoDB Atlas, Auth0, Twilio, SendGrid, Mailgun, Stripe API, PayPal API, payment gateway, online payment,
    online multiplayer, Google Maps API, Google Calendar API, Google Sign-In, Sign in with Google, Twitter API,
    Spotify API, YouTube API, OpenAI API, Gemini API, Claude API, OpenWeather, OpenWeatherMap]

# The questions of the other packs.

has_own_code:
  phrases: [our source code, our codebase, our own code, developed in-house, written in-house, built in-house]

cra_applies:
  phrases: [
    subject to the Cyber Resilience Act, subject to the EU Cyber Resilience Act, falls under the Cyber Resilience Act,
    falls under the EU Cyber Resilience Act, in scope of the Cyber Resilience Act, subject to the CRA]

cra_hardware:
  phrases: [printed circuit board, hardware revision, PCB]

fda_cyber_device:
  phrases: [is a cyber device, as a cyber device, subject to section 524B]
